# A survey of six lines, 1,200 m long and 150 m apart, on one battery. The area is left to its default.
waypoints:
  - {x: 100, y: 100}
  - {x: 1300, y: 100}
  - {x: 1300, y: 250}
  - {x: 100, y: 250}
  - {x: 100, y: 400}
  - {x: 1300, y: 400}
  - {x: 1300, y: 550}
  - {x: 100, y: 550}
  - {x: 100, y: 700}
  - {x: 1300, y: 700}
  - {x: 1300, y: 850}
  - {x: 100, y: 850}
goal: {x: 0, y: 0, radius: 25}             # back to where it took off
endurance: 1200
speed: 12
sample_time: 0.5
sensor: {threshold: -70, delay: 1}
vehicle: {acceleration: 2.5, delay: 0.2}
