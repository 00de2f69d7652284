# Why a hide is held.

string code                 # for programs
string text                 # for the operator
geometry_msgs/Point[<=1] at # where to look, in metres, if the reason has a place
