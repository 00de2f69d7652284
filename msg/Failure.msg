# A capture was not inspected. If two stages give up on one capture, the first counts.

string ERROR=error              # bad input or a faulty device: the text names it
string INTERNAL=internal        # a fault in the program: the node's log has the traceback
string UNAVAILABLE=unavailable  # the stage's node is not running
string TIMEOUT=timeout
string DROPPED=dropped          # frames came faster than they could be inspected, or a node restarted
string CANCELLED=cancelled
string UNCONFIRMED=unconfirmed  # delivery was asked for and did not answer: the store has the hide's state

std_msgs/Header header
Capture capture
string stage  # one of the stages in Progress
string code
string text   # one line, for the operator
