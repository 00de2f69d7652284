"""Reading and writing rosbag2."""
