"""Settings, the cell's file and the table of nodes."""
