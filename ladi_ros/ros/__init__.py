"""What the nodes and their clients share. Only this and nodes/ import ROS."""
