# What the `fast` preset changes for cube-single. A grasp needs precise actions, and the scripts'
# moves are short, so the actor imitates more closely and looks less far ahead.
learner:
  position_octaves: 0
  learning_rate: 2e-3
  discount: 0.98
  actor_discount: 0.98
  target_entropy: -1.5
  anchor_weight: 30
