# Serves /shared/model.safetensors and nothing else.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base/serving]
namespace: empower
labels:
  - pairs: {app.kubernetes.io/name: empower}
    includeTemplates: true
images:
  - {name: empower, newTag: 0.1.0}
