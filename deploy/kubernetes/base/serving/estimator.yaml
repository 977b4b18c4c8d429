# The dataset and the model.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shared}
spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 10Gi}}}
---
# Headless, so that callers see every ready replica and balance over them.
apiVersion: v1
kind: Service
metadata: {name: estimator}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: estimator}
  ports: [{name: grpc, port: 50051}, {name: metrics, port: 9100}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: estimator}
spec:
  selector: {matchLabels: {app.kubernetes.io/component: estimator}}
  template:
    metadata: {labels: {app.kubernetes.io/component: estimator}}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        - name: wait
          image: empower
          command: [sh, -c, 'until [ -e /shared/model.safetensors ]; do sleep 2; done']
          resources: {requests: {cpu: 10m, memory: 16Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: shared, mountPath: /shared}]
      containers:
        - name: main
          image: empower
          args:
            [serve, estimator, --model=/shared/model.safetensors, --listen=0.0.0.0:50051,
             --preset=$(PRESET), --config=/etc/empower/settings.yaml,
             --metrics=0.0.0.0:9100, --secrets=/secrets]
          envFrom: [{configMapRef: {name: run}}]
          ports: [{name: metrics, containerPort: 9100}]
          startupProbe: {httpGet: {path: /live, port: metrics}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /live, port: metrics}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /ready, port: metrics}, timeoutSeconds: 5, periodSeconds: 5}
          resources: {requests: {cpu: "1", memory: 512Mi}, limits: {cpu: "2", memory: 2Gi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secrets, mountPath: /secrets}
            - {name: settings, mountPath: /etc/empower}
            - {name: shared, mountPath: /shared, readOnly: true}
      volumes:
        - {name: settings, configMap: {name: settings}}
        - {name: shared, persistentVolumeClaim: {claimName: shared}}
        - name: secrets
          secret:
            secretName: empower
            defaultMode: 0440
            items:
              - {key: query.token, path: query.token}
              - {key: metrics.token, path: metrics.token}
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: estimator}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: estimator}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
