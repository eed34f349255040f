"""Mission, memory, critic, actor and input checks. No ROS, clock or sockets."""
