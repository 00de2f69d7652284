# What an inspection found, in metres. It is fit to cut only if it has no reasons.
# A capture that was not inspected has no HideMap: it has a Failure.

std_msgs/Header header
Capture capture
geometry_msgs/Polygon outline  # no points if no hide is in view, and then a reason says so
geometry_msgs/Polygon[] holes
Defect[] defects
Reason[] reasons
string species                 # empty: not identified
float64 gross_area             # square metres inside the outline
float64 usable_area            # square metres offered as good
Suspect[] suspects             # with `suspects: show`, only in the map on the topic `suspects`
Location[<=1] location         # if this is a stored hide's map, carried over
