# Where a table image lies, seen from above with x to the right and y up.

float64 resolution          # metres per pixel
geometry_msgs/Point origin  # the image's bottom-left corner, in metres
