global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # In compose and in Kubernetes alike, a service's name resolves to all of its replicas.
  - job_name: empower
    basic_auth: {username: prometheus, password_file: /secrets/metrics.token}
    dns_sd_configs:
      - {names: [trainer, estimator, replay, learner, actor], type: A, port: 9100, refresh_interval: 5s}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: job}
