"""Places that nobody marked, but that are unlike the rest of their hide."""
