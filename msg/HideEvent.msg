# One change of a hide in the store.

uint32 revision
builtin_interfaces/Time time
string state           # after the change: one of those in HideRecord
string note
HideMap[<=1] hide_map  # the new map, if the change made one
