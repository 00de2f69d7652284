"""Links to cutters, and a simulated cutter."""
