"""A frame is a job, not a video stream: everything is reliable, and nothing that starts work is latched."""

from rclpy.qos import DurabilityPolicy, QoSProfile

FRAMES = QoSProfile(depth=2)
EVENTS = QoSProfile(depth=100)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
