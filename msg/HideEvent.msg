# One change of a hide in the store.

uint64 sequence        # grows with every change in the whole store
Capture capture
uint32 revision
builtin_interfaces/Time time
string kind            # what happened: docs/store.md lists the kinds
string state           # after the change: one of those in HideRecord
string cutter          # after the change: which map the cutter has, as in HideRecord
string note            # for people
HideMap[<=1] hide_map  # the new map, if the change made one
