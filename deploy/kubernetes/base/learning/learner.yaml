apiVersion: v1
kind: Service
metadata: {name: learner}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: learner}
  ports: [{name: grpc, port: 50053}, {name: metrics, port: 9100}]
---
# When the run is finished it stays, idle, to tell late actors so and to let results be copied out.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: learner}
spec:
  serviceName: learner
  podManagementPolicy: Parallel
  selector: {matchLabels: {app.kubernetes.io/component: learner}}
  template:
    metadata: {labels: {app.kubernetes.io/component: learner}}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: main
          image: empower
          args:
            [serve, learner, --env=$(ENV), --seed=$(SEED), --out=/runs/run, --linger=1e9,
             --replay=replay:50052, --listen=0.0.0.0:50053,
             --preset=$(PRESET), --config=/etc/empower/settings.yaml,
             --metrics=0.0.0.0:9100, --secrets=/secrets]
          envFrom: [{configMapRef: {name: run}}]
          ports: [{name: metrics, containerPort: 9100}]
          startupProbe: {httpGet: {path: /live, port: metrics}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /live, port: metrics}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /ready, port: metrics}, timeoutSeconds: 5, periodSeconds: 5}
          resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "2"}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secrets, mountPath: /secrets}
            - {name: settings, mountPath: /etc/empower}
            - {name: shared, mountPath: /shared, readOnly: true}
            - {name: runs, mountPath: /runs}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: settings}}
        - {name: shared, persistentVolumeClaim: {claimName: shared}}
        - {name: tmp, emptyDir: {}}
        - name: secrets
          secret:
            secretName: empower
            defaultMode: 0440
            items:
              - {key: run.token, path: run.token}
              - {key: metrics.token, path: metrics.token}
              - {key: ca.crt, path: ca.crt}
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
  volumeClaimTemplates:
    - metadata: {name: runs}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
