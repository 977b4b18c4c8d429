# Runs of about a minute on one core, for comparisons with many of them.
learner:
  width: 128
run:
  env_steps: 100000
  offline_updates: 3000
  evaluations: 3
  evaluation_episodes: 30
