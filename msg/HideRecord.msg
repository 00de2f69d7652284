# A hide in the store.

string INSPECTING=inspecting  # a goal has opened it
string PENDING=pending        # ready, and waiting for the cutter
string SENDING=sending        # on its way: the cutter may have it
string DELIVERED=delivered
string HELD=held              # waits for the operator
string FILED=filed            # ready, but no goal asked for it
string REJECTED=rejected
string FAILED=failed          # not inspected

Capture capture               # its id names the hide in every service of the store
builtin_interfaces/Time time  # when the store first heard of it, by its own clock
string state
uint32 revision               # grows with every change; a request to change the hide must name the current one
string note                   # of the latest change: why it is held, why it failed, where it went
bool was_held                 # now or earlier
bool needs_ready              # pending, and sent only when the operator calls cutter_ready
bool has_image
string species
float64 gross_area            # square metres, of the latest map
float64 usable_area
