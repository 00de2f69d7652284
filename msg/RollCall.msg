# One answer to a roll call, which proves that nodes are connected before a capture is entrusted to them.

string id        # of this round
string[] roll    # full node names, the caller first. Each speaks once it has heard all those before it.
                 # A name that ends in ? is of a stage that a plain node has taken over, which does not speak.
string speaker
string instance  # differs between two processes that speak under one name
