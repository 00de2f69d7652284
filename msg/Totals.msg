# Hides summed by the quarter of an hour in which the store first heard of them. Each hide counts once.

float64[] starts        # seconds since 1970, rising. Quarters with no hide are left out.
uint32[] hides
uint32[] holds
float64[] passed_areas  # square metres usable, of hides that are not held, rejected or failed
