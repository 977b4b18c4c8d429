# Serves a finished model and nothing else:
#   EMPOWER_MODEL=$PWD/model.safetensors docker compose -f deploy/compose.serve.yaml up
name: empower-serve

services:
  secrets:
    extends: {file: ../compose.yaml, service: secrets}

  estimator:
    extends: {file: ../compose.yaml, service: estimator}
    restart: unless-stopped
    command:
      [serve, estimator, --model=/model.safetensors,
       --listen=0.0.0.0:50051, --metrics=127.0.0.1:9100, --secrets=/secrets]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9100/ready"]
    depends_on: !override
      secrets: {condition: service_completed_successfully}
    volumes: !override
      - secrets:/secrets:ro
      - type: bind
        source: ${EMPOWER_MODEL:?set it to the absolute path of a model}
        target: /model.safetensors
        read_only: true
        bind: {create_host_path: false}

volumes: {secrets: {}}
