# The setting of Chakravorty and Hyland (2003): the unit square, with the target in a corner.
area: {x: [0, 1], y: [0, 1]}
goal: {x: 1, y: 1, radius: 0.125}
speed: 0.05
grid: [20, 20]
