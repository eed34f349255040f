# Two jammers. The receiver sees about 15 satellites in the clear, and 6 near either.
start: [60, 80]
wind: [2, -1]
gust: 1
position_noise: 0.3
vehicle: {preset: multirotor}
sensor: {clear: 15, alarm: 6, noise: 1, delay: 1}
radars:
  - {x: 300, y: 240, radius: 80}
  - {x: 560, y: 330, radius: 55}
