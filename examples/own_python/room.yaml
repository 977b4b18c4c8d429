observation_size: 2
action_size: 2
positions: [0, 1]
bounds: [[-5, -5], [5, 5]]
episode_steps: 100
