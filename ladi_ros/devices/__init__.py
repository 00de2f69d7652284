"""Cameras, lights and cutter links, each beside its simulator."""
