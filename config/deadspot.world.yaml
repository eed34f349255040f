# A hill and a barn throw shadows away from the pilot, who stands at the start.
start: [80, 400]
wind: [-1.5, 2]
gust: 1
position_noise: 0.3
vehicle: {preset: multirotor}
sensor: {clear: 170, alarm: 40, noise: 12, delay: 0.5}
radars:
  - polygon: [[520, 340], [820, 290], [860, 400], [830, 490], [530, 450]]
  - polygon: [[400, 600], [640, 720], [600, 780], [380, 630]]
