# `docker compose up`: data, the four services, Prometheus and Grafana. See docs/deploy.md.
name: empower

x-image: &image
  image: empower:0.1.0
  platform: linux/amd64
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  environment: {EMPOWER_CACHE_DIR: /files}
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-service: &service
  <<: *image
  # A finished run exits with 0, so it is left alone.
  restart: on-failure:20
  stop_grace_period: 15s
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9100/live"]
    interval: 10s
    start_period: 30s
  depends_on: &after-secrets
    secrets: {condition: service_completed_successfully}

x-after-data: &after-data
  <<: *after-secrets
  data: {condition: service_completed_successfully}

x-mounts:
  - &secrets secrets:/secrets:ro
  - &data ${EMPOWER_DATA_FOLDER:-data}:/data:ro
  - &files ${EMPOWER_FILES:-files}:/files:ro
  - &settings
    type: bind
    source: ${EMPOWER_SETTINGS:-./deploy/settings.yaml}
    target: /etc/empower.yaml
    read_only: true
    bind: {create_host_path: false}

x-flags:
  - &env --env=${EMPOWER_ENV:-antmaze-medium}
  - &dataset --data=/data/${EMPOWER_DATASET:-collected.npz}
  - &preset --preset=${EMPOWER_PRESET:-fast}
  - &seed --seed=${EMPOWER_SEED:-0}

services:
  secrets:
    <<: *image
    build: .
    command: [secrets, --out=/secrets]
    network_mode: none
    volumes: [secrets:/secrets]

  data:
    <<: *image
    entrypoint: [provide-data]
    command: ["${EMPOWER_ENV:-antmaze-medium}", "/data/${EMPOWER_DATASET:-collected.npz}"]
    network_mode: none
    volumes: [*files, "${EMPOWER_DATA_FOLDER:-data}:/data"]

  estimator:
    <<: *service
    command:
      [serve, estimator, *dataset, *env, *seed, --model=/models/model.safetensors, --no-reload,
       --linger=30, *preset, --config=/etc/empower.yaml,
       --listen=0.0.0.0:50051, --metrics=0.0.0.0:9100, --secrets=/secrets]
    depends_on: *after-data
    ports: ["127.0.0.1:50051:50051"]
    volumes: [*secrets, *settings, *files, *data, models:/models]

  replay:
    <<: *service
    command:
      [serve, replay, *dataset, --store=/replay/replay.sqlite, --estimator=estimator:50051,
       *preset, --config=/etc/empower.yaml,
       --listen=0.0.0.0:50052, --metrics=0.0.0.0:9100, --secrets=/secrets]
    depends_on: *after-data
    volumes: [*secrets, *settings, *data, replay:/replay]

  learner:
    <<: *service
    command:
      [serve, learner, *env, *seed, --out=/runs/run, --replay=replay:50052,
       --linger=30, *preset, --config=/etc/empower.yaml,
       --listen=0.0.0.0:50053, --metrics=0.0.0.0:9100, --secrets=/secrets]
    volumes: [*secrets, *settings, *files, runs:/runs]

  actor:
    <<: *service
    command:
      [serve, actor, --replay=replay:50052, --learner=learner:50053, --estimator=estimator:50051,
       *preset, --config=/etc/empower.yaml, --metrics=0.0.0.0:9100, --secrets=/secrets]
    volumes: [*secrets, *settings, *files]

  # Through the group, these two can read metrics.token and grafana.password, but no other secret.
  prometheus:
    image: prom/prometheus:v2.53.4
    restart: unless-stopped
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    group_add: ["10001"]
    dns_search: . # The name of a service that is not running must not match another host.
    depends_on: *after-secrets
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/healthy"]
      interval: 10s
    ports: ["127.0.0.1:9090:9090"]
    volumes: [*secrets, ./deploy/monitoring/prometheus:/etc/prometheus:ro, prometheus:/prometheus]

  grafana:
    image: grafana/grafana:11.6.0
    restart: unless-stopped
    env_file: deploy/monitoring/grafana/settings.env
    group_add: ["10001"]
    depends_on: *after-secrets
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]
      interval: 10s
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - *secrets
      - ./deploy/monitoring/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/monitoring/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - grafana:/var/lib/grafana

volumes:
  {secrets: {}, files: {}, data: {}, models: {}, replay: {}, runs: {}, prometheus: {}, grafana: {}}
