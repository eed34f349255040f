# A gusty wind from the north-west, a fixed wing, and a noisy position.
start: [200, 200]
wind: [3, -2.5]
gust: 2
position_noise: 1.5
vehicle: {stops: false, turn_rate: 25, delay: 0.2}
radars:
  - {x: 700, y: 520, radius: 200}
  - {x: 1000, y: 1150, radius: 160}
  - polygon: [[1200, 620], [1500, 700], [1460, 1000], [1260, 950]]
