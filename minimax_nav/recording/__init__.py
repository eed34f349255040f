"""Recordings: writing a run as a rosbag2 file, reading bags and CSV files, and replaying them."""
