from types import SimpleNamespace

import numpy as np
import pytest
from rclpy.clock import Clock
from scipy.spatial.transform import Rotation

from ladi_ros.config.node_settings import Frames
from ladi_ros.export.profile import Profile
from ladi_ros.ros.transforms import publish_cutter


@pytest.mark.parametrize("degrees", [0, 0.001, 30, 90, 179.999, 180, -135])
@pytest.mark.parametrize(("x_axis", "y_axis"), [("right", "up"), ("right", "down"), ("up", "right"), ("left", "down")])
def test_the_cutters_frame_has_the_axes_of_its_files(x_axis, y_axis, degrees):
    sent, profile = [], Profile(x_axis=x_axis, y_axis=y_axis, rotation_deg=degrees)
    publisher = SimpleNamespace(publish=sent.append)
    publish_cutter(SimpleNamespace(frames=Frames(), get_clock=Clock, create_publisher=lambda *_: publisher), profile)
    turn = sent[0].transforms[0].transform.rotation
    axes = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()[:2, :2].T
    assert np.abs(axes - profile.axes).max() < 1e-6
