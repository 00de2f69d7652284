# The class of every pixel of a TableImage.

uint8 BACKGROUND=1
uint8 WORKBENCH=2
uint8 LEATHER=3
uint8 FIRST_PEN=4

std_msgs/Header header
Capture capture
Reason[] reasons         # what segmentation found doubtful
sensor_msgs/Image image  # mono8
