"""Where the hide and the table are."""
