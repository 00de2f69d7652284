"""Leather inspection: from a picture of a marked hide to polygons for the cutter."""
