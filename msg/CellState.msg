# What the cell is doing. It takes a goal in the states idle, held and fault.

string NOT_READY=not_ready    # a node, a camera or the lights do not answer: the text says which
string IDLE=idle
string BUSY=busy              # a goal has begun, and nothing may come between the cameras and the hide
string TABLE_FREE=table_free  # the pictures are taken, and the goal goes on
string HELD=held              # the latest hide waits for the operator
string FAULT=fault            # the latest goal failed: the text says why

std_msgs/Header header
string state
Capture capture  # of the running goal, or else the latest; empty before the first
string result    # where that hide stands: a state of HideRecord, which follows its release or rejection
string text      # one line, for the operator
