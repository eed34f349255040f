# Keep a multirotor out of dead spots in its command link, by the RC receiver's signal strength:
#   minimax-nav mavlink deadspot.mission.yaml --connect DEVICE --reading RC_CHANNELS.rssi
origin: {lat: 47.3977, lon: 8.5456}   # put your site's here
area: {x: [0, 1200], y: [0, 800]}
goal: {x: 1100, y: 420, radius: 20}
speed: 10
sample_time: 0.1
# The scale is 0 to 254. Choose a level well above that at which the RC failsafe acts.
sensor: {threshold: 70, danger: below, delay: 0.5}
