# The whole table as one metric, flat-fielded, true-colour picture.

std_msgs/Header header
Capture capture
Placement placement
sensor_msgs/Image image  # bgr8
