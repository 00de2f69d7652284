# A place that nobody marked, but that is unlike the rest of the hide. It is still offered as good leather.

geometry_msgs/Polygon shape  # in metres
float32 score                # 1 is just strange enough to be shown
