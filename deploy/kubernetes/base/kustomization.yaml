# A whole run, with Prometheus and Grafana. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [serving, learning, ../../monitoring]
namespace: empower
labels:
  - pairs: {app.kubernetes.io/name: empower}
    includeTemplates: true
images:
  - {name: empower, newTag: 0.1.0}
