"""From pictures of a printed board to a calibration."""
