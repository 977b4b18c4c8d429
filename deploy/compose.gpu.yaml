# docker compose -f compose.yaml -f deploy/compose.gpu.yaml up
x-image: &image
  image: empower-cuda:0.1.0

x-gpu: &gpu
  <<: *image
  deploy: {resources: {reservations: {devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]}}}

services:
  secrets: {<<: *image, build: {args: {DEVICE: cuda}}}
  data: *image
  estimator: *gpu
  replay: *image
  learner: *gpu
  actor: *image
