"""Cameras: simulated, a folder of pictures, GenICam and UVC."""
