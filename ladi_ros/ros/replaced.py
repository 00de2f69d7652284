"""Vision stages that someone else's plain node has taken over. It is known by its topics, and speaks no roll call."""

from rclpy.node import Node

from ladi_ros.config.nodes import VISION_TOPICS

UNNAMED = "_NODE_NAME_UNKNOWN_"  # a node's name can be discovered after its topics


def replacement(node: Node, full_name: str) -> str:
    """The name of the plain node that does the work of this one, as far as `node` has discovered. Else empty."""
    namespace, _, stage = full_name.rpartition("/")
    if stage not in VISION_TOPICS:
        return ""
    takes, gives = VISION_TOPICS[stage]
    found = _names(node.get_publishers_info_by_topic(f"{namespace}/{gives}"))
    # Ours publish `parameters` before anything else, so one that is still starting is not mistaken.
    for ours in (f"{namespace}/parameters", "/roll_call"):
        found -= _names(node.get_publishers_info_by_topic(ours))
    if takes:  # a bag that is being played takes nothing
        found &= _names(node.get_subscriptions_info_by_topic(f"{namespace}/{takes}"))
    return min(found, default="")


def _names(endpoints: list) -> set[str]:
    return {f"{one.node_namespace.rstrip('/')}/{one.node_name}" for one in endpoints if one.node_name != UNNAMED}
