# Leather that a mark gives up, margin included, in metres. Defects may overlap.

geometry_msgs/Polygon exterior
geometry_msgs/Polygon[] holes  # good leather inside the exterior
uint8 grade                    # 1 is the worst, and wins
string kind                    # ring, edge, stroke or operator
bool uncertain                 # the mark has another plausible reading, which gives up less
