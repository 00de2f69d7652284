"""Hides and their states on disk."""
