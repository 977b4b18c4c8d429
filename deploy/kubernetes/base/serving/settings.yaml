# Settings for all services. `empower settings` lists them. For example:
# run.env_steps: 500000
