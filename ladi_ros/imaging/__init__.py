"""Pictures before they are classified: reading, calibration, stitching and enhancement."""
