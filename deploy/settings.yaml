# Settings for the services of compose.yaml. `empower settings` lists them all. For example:
# run.env_steps: 500000
