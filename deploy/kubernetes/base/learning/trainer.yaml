apiVersion: v1
kind: Service
metadata: {name: trainer}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: trainer}
  ports: [{name: metrics, port: 9100}]
---
# Provides the dataset and trains the estimator. A restart resumes.
apiVersion: batch/v1
kind: Job
metadata: {name: trainer}
spec:
  backoffLimit: 20
  template:
    metadata: {labels: {app.kubernetes.io/component: trainer}}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        - name: data
          image: empower
          command:
            - sh
            - -c
            - |
              until [ "$DATASET" = collected.npz ] || [ -e "/shared/$DATASET" ]; do sleep 2; done
              case $ENV in cube-* | /*) until [ -e /shared/files ]; do sleep 2; done ;; esac
              exec provide-data "$ENV" "/shared/$DATASET"
          envFrom: [{configMapRef: {name: run}}]
          resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "4"}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: shared, mountPath: /shared}]
      containers:
        - name: main
          image: empower
          args:
            [serve, estimator, --train-only, --linger=30, --env=$(ENV), --seed=$(SEED),
             --data=/shared/$(DATASET), --model=/shared/model.safetensors,
             --preset=$(PRESET), --config=/etc/empower/settings.yaml,
             --metrics=0.0.0.0:9100, --secrets=/secrets]
          envFrom: [{configMapRef: {name: run}}]
          ports: [{name: metrics, containerPort: 9100}]
          startupProbe: {httpGet: {path: /live, port: metrics}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /live, port: metrics}, timeoutSeconds: 5, failureThreshold: 6}
          resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "2"}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secrets, mountPath: /secrets}
            - {name: settings, mountPath: /etc/empower}
            - {name: shared, mountPath: /shared}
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
