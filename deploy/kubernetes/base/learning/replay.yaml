apiVersion: v1
kind: Service
metadata: {name: replay}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: replay}
  ports: [{name: grpc, port: 50052}, {name: metrics, port: 9100}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: replay}
spec:
  serviceName: replay
  podManagementPolicy: Parallel # A pod that is not ready can still be replaced.
  selector: {matchLabels: {app.kubernetes.io/component: replay}}
  template:
    metadata: {labels: {app.kubernetes.io/component: replay}}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        - name: wait
          image: empower
          command: [sh, -c, 'until [ -e /shared/model.safetensors ]; do sleep 2; done']
          resources: {requests: {cpu: 10m, memory: 16Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: shared, mountPath: /shared, readOnly: true}]
      containers:
        - name: main
          image: empower
          args:
            [serve, replay, --data=/shared/$(DATASET), --store=/replay/replay.sqlite,
             --estimator=estimator:50051, --listen=0.0.0.0:50052,
             --preset=$(PRESET), --config=/etc/empower/settings.yaml,
             --metrics=0.0.0.0:9100, --secrets=/secrets]
          envFrom: [{configMapRef: {name: run}}]
          ports: [{name: metrics, containerPort: 9100}]
          startupProbe: {httpGet: {path: /live, port: metrics}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /live, port: metrics}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /ready, port: metrics}, timeoutSeconds: 5, periodSeconds: 5}
          resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {cpu: "2"}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secrets, mountPath: /secrets}
            - {name: settings, mountPath: /etc/empower}
            - {name: shared, mountPath: /shared, readOnly: true}
            - {name: replay, mountPath: /replay}
      volumes:
        - {name: settings, configMap: {name: settings}}
        - {name: shared, persistentVolumeClaim: {claimName: shared}}
        - name: secrets
          secret:
            secretName: empower
            defaultMode: 0440
            items:
              - {key: query.token, path: query.token}
              - {key: run.token, path: run.token}
              - {key: metrics.token, path: metrics.token}
              - {key: ca.crt, path: ca.crt}
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
  volumeClaimTemplates:
    - metadata: {name: replay}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
