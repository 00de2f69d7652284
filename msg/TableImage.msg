# The whole table as one metric, flat-fielded, true-colour picture.

std_msgs/Header header
Capture capture
Placement placement
Reason[] reasons         # what preprocessing found doubtful, such as a camera that has moved
sensor_msgs/Image image  # bgr8
