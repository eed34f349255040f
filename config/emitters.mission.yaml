# 2 km by 1.5 km, at 15 m/s, with a receiver that gives dBm a second late.
area: {x: [0, 2000], y: [0, 1500]}
goal: {x: 1800, y: 1300, radius: 60}
speed: 15
sample_time: 0.5
sensor: {threshold: -70, delay: 1}
vehicle: {acceleration: 2.5, delay: 0.2}   # the least to count on, given its slow turn
