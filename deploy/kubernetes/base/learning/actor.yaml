apiVersion: v1
kind: Service
metadata: {name: actor}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: actor}
  ports: [{name: metrics, port: 9100}]
---
# A Job, so that actors end with the run. Its parallelism can be changed at any time.
apiVersion: batch/v1
kind: Job
metadata: {name: actor}
spec:
  parallelism: 2
  backoffLimit: 1000
  template:
    metadata: {labels: {app.kubernetes.io/component: actor}}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: main
          image: empower
          args:
            [serve, actor, --replay=replay:50052, --learner=learner:50053, --estimator=estimator:50051,
             --preset=$(PRESET), --config=/etc/empower/settings.yaml,
             --metrics=0.0.0.0:9100, --secrets=/secrets]
          envFrom: [{configMapRef: {name: run}}]
          ports: [{name: metrics, containerPort: 9100}]
          startupProbe: {httpGet: {path: /live, port: metrics}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /live, port: metrics}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /ready, port: metrics}, timeoutSeconds: 5, periodSeconds: 5}
          resources: {requests: {cpu: 500m, memory: 384Mi}, limits: {cpu: "1", memory: 1Gi}}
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
              - {key: run.token, path: run.token}
              - {key: metrics.token, path: metrics.token}
              - {key: ca.crt, path: ca.crt}
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
