"""The ROS 2 nodes. They convert a message, make one call, and publish."""
