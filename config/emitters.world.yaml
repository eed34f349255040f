# Four emitters, two of them across the straight line. The ground makes their zones uneven.
start: [200, 200]
wind: [2.5, -2]
gust: 1
position_noise: 1
vehicle: {turn_rate: 30, delay: 0.2}
sensor: {noise: 1.5, delay: 1}
noise_floor: -95
shadowing: {deviation: 1.5, distance: 200}
emitters:
  - {x: 760, y: 560, power: -25.5}
  - {x: 1380, y: 1040, power: -30}
  - {x: 600, y: 1200, power: -33}
  - {x: 1600, y: 350, power: -28}
