# docker compose -f compose.yaml -f deploy/compose.gpu.yaml up
x-image: &image
  image: empower-cuda:0.1.0

x-gpu: &gpu
  <<: *image
  # So that a GPU that cannot be used is an error, not a run on the CPU.
  entrypoint: [sh, -c, 'exec empower "$$@" --device=cuda', sh]
  deploy: {resources: {reservations: {devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]}}}

services:
  secrets: {<<: *image, build: {args: {DEVICE: cuda}}}
  data: *image
  estimator: *gpu
  replay: *image
  learner: *gpu
  actor: *image
