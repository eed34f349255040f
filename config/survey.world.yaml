# Three emitters. One lies across two lines, one grazes a line, and one covers a waypoint.
start: [0, 0]
wind: [2, -1.5]
gust: 1
position_noise: 1
vehicle: {turn_rate: 45, delay: 0.2}
sensor: {noise: 1.5, delay: 1}
noise_floor: -95
shadowing: {deviation: 1.5, distance: 200}
emitters:
  - {x: 620, y: 330, power: -28}
  - {x: 480, y: 770, power: -32}
  - {x: 1330, y: 680, power: -32}
