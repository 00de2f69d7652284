"""Hides and micrographs with known truth."""
