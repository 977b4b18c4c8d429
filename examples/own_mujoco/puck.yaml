model: puck.xml
positions: [0, 1]
bounds: [[-1, -1], [1, 1]]
goals: [[0.8, 0.8], [0.8, -0.8], [-0.8, 0.8], [0.5, 0], [0, 0.5]]
goal_radius: 0.1
