# Four lines, 700 m long and 150 m apart, on one battery. The area is left to its default.
waypoints:
  - {x: 100, y: 50}
  - {x: 800, y: 50}
  - {x: 800, y: 200}
  - {x: 100, y: 200}
  - {x: 100, y: 350}
  - {x: 800, y: 350}
  - {x: 800, y: 500}
  - {x: 100, y: 500}
goal: {x: 0, y: 0, radius: 25}             # back to where it took off
endurance: 900
speed: 15
sample_time: 0.5
sensor: {threshold: -70, delay: 1}
vehicle: {acceleration: 2.4, delay: 0.4}
