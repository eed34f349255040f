# Our second layout: a trap that opens towards the start, and a radar on each way round it.
start: [0.1, 0.1]
gust: 0.005
radars:
  - polygon: [[0.3, 0.66], [0.66, 0.66], [0.66, 0.3], [0.56, 0.3], [0.56, 0.56], [0.3, 0.56]]
  - {x: 0.85, y: 0.4, radius: 0.1}
  - {x: 0.62, y: 0.92, radius: 0.07}
