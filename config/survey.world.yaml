# Two emitters. One lies across the second line, and the other covers a waypoint.
start: [0, 0]
wind: [2, -1.5]
gust: 1
position_noise: 1
vehicle: {preset: multirotor}
sensor: {noise: 1.5, delay: 1}
noise_floor: -95
shadowing: {deviation: 1.5, distance: 200}
emitters:
  - {x: 420, y: 215, power: -33}
  - {x: 830, y: 350, power: -35}
