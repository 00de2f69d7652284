# One answer to a roll call, which proves that nodes are connected before a capture is entrusted to them.

string id        # of this round
string[] roll    # full node names, the caller first. Each speaks once it has heard all those before it.
string speaker
string instance  # differs between two processes that speak under one name
