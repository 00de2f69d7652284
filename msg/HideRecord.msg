# A hide in the store.

string INSPECTING=inspecting  # a goal has opened it
string PENDING=pending        # ready, and waiting for the cutter
string SENDING=sending        # on its way: the cutter may have it
string DELIVERED=delivered
string HELD=held              # waits for the operator
string STORED=stored          # ready, and waits to be located
string LOCATED=located        # found again: a later capture has its map
string FILED=filed            # ready, but no goal asked for it
string REJECTED=rejected
string FAILED=failed          # not inspected

# Which map the cutter has. A job that it may have read counts, even if it was taken back.
string NOTHING=nothing
string THIS_MAP=this_map
string MAYBE_THIS_MAP=maybe_this_map  # on its way, never confirmed, or taken back
string EARLIER_MAP=earlier_map        # one from before an edit, or from an earlier inspection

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
string cutter                 # which map the cutter has
string why_held               # the reasons of the latest map, as sentences
bool outdated                 # a later inspection of its id has taken its place
bool counted                  # of a hide's captures, the one that stands for it in totals
uint64 sequence               # of its latest change: see GetHideChanges
