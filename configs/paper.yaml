# The `paper` preset: the settings of Garg et al. (arXiv 2610.24461), where they differ from `fast`.
estimator:
  model: gaussian
  updates: 1000000
  threads: 0
  width: 512
  embedding_size: 256
  standardise: false
  position_octaves: 0
  future: state
  batch_size: 1024
  learning_rate: 3e-4
  polyak: 0.005
  cloning_weight: 0.001
  skill_spread: 0
learner:
  width: 512
  depth: 3
  embedding_size: 512
  standardise: false
  position_octaves: 0
  goal: state
  batch_size: 1024
  online_fraction: 0.5
  learning_rate: 3e-4
  critic_heads: 2
  critic_loss: binary
  stitching: 0
  actor_discount: 0.99
  temperature: 1
  target_entropy: -0.5
  anchor_weight: 0
  averaging: 1
  bonus_weight: 10
  bonus_steps: 100
  bonus_heads: 2
  bonus_width: 512
  bonus_depth: 3
rnd:
  weight: 1
  width: 512
  outputs: 512
  learning_rate: 1e-4
  polyak: 0.005
  memory: 10000000
supe:
  pretraining_updates: 1000000
  pretraining_rows: 256
  encoder_width: 256
  width: 256
  critics: 10
  polyak: 0.005
  novelty_width: 256
run:
  env_steps: 1000000
  offline_updates: 0
  warmup_steps: 1000
  updates_per_step: 1
  evaluations: 20
  evaluation_episodes: 100
  threads: 0
