# How a stored hide has moved, from the table on which it was inspected to this one: a turn, and then a shift.

string stored_capture_id              # in the store that holds the reviewed map
float64 turn                          # radians, anticlockwise about the origin
geometry_msgs/Point shift             # metres
float64 stretch                       # metres: the most that the leather departs from that move
geometry_msgs/Polygon stored_outline  # after the move
