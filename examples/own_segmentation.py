#!/usr/bin/env python3
"""A plain rclpy node in the place of `segmentation`: thresholds for light ink, brown leather and a green table.

It shows the topics, and is no match for the real stage. See docs/guide/4-integrate.md.
"""

from contextlib import suppress

import cv2
import numpy as np
import rclpy
from ladi_ros.msg import ClassMask, TableImage
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import Image


class OwnSegmentation(Node):
    def __init__(self) -> None:
        super().__init__("own_segmentation")
        self.classes = self.create_publisher(ClassMask, "classes", 2)
        self.create_subscription(TableImage, "table", self.segment, 2)

    def segment(self, table: TableImage) -> None:
        height, width = table.image.height, table.image.width
        bgr = np.frombuffer(table.image.data, np.uint8).reshape(height, width, 3)
        _, green, red = cv2.split(cv2.blur(bgr, (3, 3)))
        mask = np.full((height, width), ClassMask.LEATHER, np.uint8)
        mask[green > red] = ClassMask.WORKBENCH
        mask[(green > 140) & (red > 150)] = ClassMask.FIRST_PEN
        image = Image(header=table.header, height=height, width=width, step=width, encoding="mono8")
        image.data.frombytes(mask.tobytes())
        self.classes.publish(ClassMask(header=table.header, capture=table.capture, image=image))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(OwnSegmentation())
