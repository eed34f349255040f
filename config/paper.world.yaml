# The paper's figures are lost, so this layout is ours: three radars across the straight line.
start: [0.1, 0.1]
radars:
  - {x: 0.36, y: 0.33, radius: 0.13}
  - {x: 0.42, y: 0.68, radius: 0.12}
  - {x: 0.72, y: 0.62, radius: 0.14}
