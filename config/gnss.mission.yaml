# Keep a multirotor out of GNSS interference, by the satellites that its receiver can see:
#   minimax-nav mavlink gnss.mission.yaml --connect DEVICE --reading GPS_RAW_INT.satellites_visible
origin: {lat: 47.3977, lon: 8.5456}   # put your site's here
area: {x: [0, 800], y: [0, 600]}
goal: {x: 720, y: 480, radius: 15}
speed: 8
sample_time: 0.1
# Turn back well before the fix is lost, at about 5. A receiver drops a satellite a little late.
sensor: {threshold: 9, danger: below, delay: 1}
