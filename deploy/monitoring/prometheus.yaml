apiVersion: v1
kind: Service
metadata: {name: prometheus}
spec:
  selector: {app.kubernetes.io/component: prometheus}
  ports: [{name: http, port: 9090}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: prometheus}
spec:
  serviceName: prometheus
  selector: {matchLabels: {app.kubernetes.io/component: prometheus}}
  template:
    metadata: {labels: {app.kubernetes.io/component: prometheus}}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: main
          image: prom/prometheus:v2.53.4
          args: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
          readinessProbe: {httpGet: {path: /-/ready, port: 9090}}
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secrets, mountPath: /secrets}
            - {name: config, mountPath: /etc/prometheus}
            - {name: prometheus, mountPath: /prometheus}
      volumes:
        - {name: config, configMap: {name: prometheus}}
        - name: secrets
          secret:
            secretName: empower
            defaultMode: 0440
            items:
              - {key: metrics.token, path: metrics.token}
  volumeClaimTemplates:
    - metadata: {name: prometheus}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: prometheus}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: prometheus}}
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/component: grafana}}}]
      ports: [{port: 9090}]
