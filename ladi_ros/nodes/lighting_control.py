"""The table's lights: named patterns, read back, and off when idle or at shutdown."""

from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import Header

from ladi_ros.devices.lights.lighting import Lighting
from ladi_ros.devices.lights.settings import LightSettings
from ladi_ros.errors import LadiError
from ladi_ros.msg import LightState
from ladi_ros.ros import qos
from ladi_ros.ros.base import LadiNode, run
from ladi_ros.srv import SetLights

TEND_PERIOD_S = 2.0


class LightingControl(LadiNode):
    def __init__(self) -> None:
        super().__init__("lighting_control")
        self.lighting = Lighting(self.declare(LightSettings))
        self._states = self.create_publisher(LightState, "lights", qos.LATCHED)
        self._state = LightState()
        self.watch("controller", TEND_PERIOD_S, self._tend)  # a process that was killed may have left them on
        self.serve(SetLights, "set_lights", self._set)

    def close(self) -> None:
        try:
            self.lighting.close()
            self.get_logger().info("the lights are off")
        except LadiError as error:
            self.get_logger().error(f"the lights may still be on: {error}")
        self._publish()

    def _set(self, request: SetLights.Request, response: SetLights.Response) -> None:
        try:
            self.lighting.show(request.pattern)
        finally:
            self._publish()
        response.state = self._state
        self.report(DiagnosticStatus.OK, "", "controller")

    def _tend(self) -> None:
        try:
            self.lighting.tend()
        finally:
            self._publish()

    def _publish(self) -> None:
        """On a change. With no pattern, it is not known what the lights do."""
        pattern = self.lighting.pattern or ""
        if pattern != self._state.pattern:
            header = Header(stamp=self.get_clock().now().to_msg())
            self._state = LightState(header=header, pattern=pattern, levels=self.lighting.levels if pattern else [])
            self._states.publish(self._state)


def main() -> int:
    return run(LightingControl)
