# 2 km by 1.5 km, at 15 m/s.
area: {x: [0, 2000], y: [0, 1500]}
goal: {x: 1800, y: 1300, radius: 80}
speed: 15
grid: [32, 24]
sample_time: 0.5
vehicle: {turn_rate: 25, delay: 0.2}
