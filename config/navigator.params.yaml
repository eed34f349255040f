# Copy this file, put values between the braces, and launch with params:=YOUR_COPY.
# `/**` reaches either node in any namespace. For example: {speed: 8, goal.x: 120, rate: 10}
# Or: {waypoints: [100, 0, 100, 200], endurance: 900}
/**:
  ros__parameters: {}
