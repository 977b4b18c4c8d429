# Makes the Secret "empower" unless it exists. Its account can create secrets but not read them.
apiVersion: v1
kind: ServiceAccount
metadata: {name: secrets}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: secrets}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: secrets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: secrets}
subjects: [{kind: ServiceAccount, name: secrets}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: secrets}
spec:
  template:
    metadata: {labels: {app.kubernetes.io/component: secrets}}
    spec:
      restartPolicy: OnFailure
      serviceAccountName: secrets
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: main
          image: empower
          command: [publish-secrets, empower]
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {medium: Memory}}]
