# The lights, as read back from their controller.

std_msgs/Header header
string pattern
float64[] levels  # for each channel, from 0 (off) to 1
