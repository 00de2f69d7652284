"""Hide map to cutter files, JSON and pictures."""
