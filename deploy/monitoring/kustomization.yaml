# The same configuration that compose.yaml mounts, for Kubernetes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [prometheus.yaml, grafana.yaml]
configMapGenerator:
  - {name: prometheus, files: [prometheus/prometheus.yaml, prometheus/alerts.yaml]}
  - {name: grafana, envs: [grafana/settings.env]}
  - {name: datasources, files: [grafana/datasources/prometheus.yaml]}
  - {name: dashboards, files: [grafana/dashboards/provider.yaml, grafana/dashboards/empower.json]}
