apiVersion: 1
providers:
  - name: empower
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}
