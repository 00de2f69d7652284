# How a capture ended.

string DELIVERED=delivered  # the cutter or its hot folder has it
string PENDING=pending      # recorded and ready; the cutter has not taken it yet
string HELD=held            # waits for the operator
string STORED=stored        # store_only: ready, and waits to be located
string FILED=filed          # ready, but no goal asked for it: written to the output folder only
string CAPTURED=captured    # image_only
string FAILED=failed

std_msgs/Header header
Capture capture
string state
Reason[] reasons  # if held
Failure failure   # if failed
string[] files    # paths on the cutter interface's host
