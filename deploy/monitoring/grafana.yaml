# No policy lets other pods in: reach it with `kubectl port-forward`.
apiVersion: v1
kind: Service
metadata: {name: grafana}
spec:
  selector: {app.kubernetes.io/component: grafana}
  ports: [{name: http, port: 3000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: grafana}
spec:
  selector: {matchLabels: {app.kubernetes.io/component: grafana}}
  template:
    metadata: {labels: {app.kubernetes.io/component: grafana}}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: main
          image: grafana/grafana:11.6.0
          envFrom: [{configMapRef: {name: grafana}}]
          readinessProbe: {httpGet: {path: /api/health, port: 3000}}
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secrets, mountPath: /secrets}
            - {name: datasources, mountPath: /etc/grafana/provisioning/datasources}
            - {name: dashboards, mountPath: /etc/grafana/provisioning/dashboards}
            - {name: state, mountPath: /var/lib/grafana}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: datasources, configMap: {name: datasources}}
        - {name: dashboards, configMap: {name: dashboards}}
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: secrets
          secret:
            secretName: empower
            defaultMode: 0440
            items:
              - {key: grafana.password, path: grafana.password}
