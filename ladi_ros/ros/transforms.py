"""Where the cameras and the cutter's origin are, on /tf_static."""

import cv2
import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from ladi_ros.export.profile import Profile
from ladi_ros.imaging.calibration import Calibration
from ladi_ros.ros import qos
from ladi_ros.ros.base import LadiNode


def publish_cameras(node: LadiNode, calibration: Calibration) -> None:
    """Each camera's optical frame: x along its rows, y down its columns, and z towards the table."""
    poses = {
        node.frames.of_camera(name): (camera.position, -camera.rotation) for name, camera in calibration.cameras.items()
    }
    _publish(node, poses)


def publish_cutter(node: LadiNode, profile: Profile) -> None:
    """The frame of the cutter's files. Its z points down if their axes are left-handed from above."""
    x, y = np.pad(profile.axes, ((0, 0), (0, 1)))
    turn = cv2.Rodrigues(np.column_stack([x, y, np.cross(x, y)]).astype(float))[0].ravel()
    _publish(node, {node.frames.cutter: (np.array([profile.origin_x_mm, profile.origin_y_mm, 0.0]), turn)})


def _publish(node: LadiNode, poses: dict[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """Each pose is a position and a Rodrigues vector. SciPy's rotations would cost each node 20 MB."""
    header, transforms = Header(stamp=node.get_clock().now().to_msg(), frame_id=node.frames.table), []
    for frame, (position_mm, turn) in poses.items():
        shift = Vector3(**dict(zip("xyz", (position_mm / 1000).tolist(), strict=True)))
        half = np.linalg.norm(turn) / 2
        x, y, z = (turn / 2 * np.sinc(half / np.pi)).tolist()
        rotation = Quaternion(x=x, y=y, z=z, w=float(np.cos(half)))
        pose = Transform(translation=shift, rotation=rotation)
        transforms.append(TransformStamped(header=header, child_frame_id=frame, transform=pose))
    node.create_publisher(TFMessage, "/tf_static", qos.LATCHED).publish(TFMessage(transforms=transforms))
