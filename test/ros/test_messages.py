import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from ladi_ros.msg import Capture
from rclpy.serialization import deserialize_message, serialize_message

from ladi_ros import msg
from ladi_ros.hide import HideMap, Placement, Reason, Suspect, Zone
from ladi_ros.ros import messages


def over_the_wire(hide_map):
    sent = messages.hide_map_to_message(hide_map, msg.Capture())
    return messages.hide_map_from_message(deserialize_message(serialize_message(sent), msg.HideMap))


def test_a_map_arrives_as_it_was_sent():
    ring = shapely.Polygon([(10, 10), (90, 10), (90, 70.001)], [[(60, 20), (80, 20), (80, 40)]])
    hide_map = HideMap(
        outline=shapely.box(-0.123, 0, 5999.999, 2500),
        holes=(shapely.box(200, 200, 210.5, 220),),
        zones=(Zone(ring, 2, "stroke", uncertain=True),),
        reasons=(Reason("cut", "Cut by the frame.", (0.0, 12.3)), Reason("dark", "Too dark.")),
        species="goat",
    )
    assert over_the_wire(hide_map) == hide_map


def test_messages_are_in_metres():
    message = messages.hide_map_to_message(HideMap(shapely.box(0, 0, 2000, 500)), msg.Capture())
    assert max((point.x, point.y) for point in message.outline.points) == (2.0, 0.5)
    assert message.gross_area == message.usable_area == 1.0
    assert messages.placement_to_message(Placement(0.5)).resolution == 0.0005


def test_an_empty_table_stays_empty_and_held():
    assert over_the_wire(HideMap(None, reasons=(Reason("no_hide", "No hide."),))).outline is None


@pytest.mark.parametrize("scale", [0.8, 0.523, 0.1234567])
def test_a_placement_arrives_exactly(scale):
    placement = Placement(scale, (-12.345, 1000.1))
    assert messages.placement_from_message(messages.placement_to_message(placement)) == placement


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.floats(0, 6000), st.floats(1e-5, 2e-3), st.floats(0, 360))
def test_a_zone_with_a_hair_thin_neck_stays_valid_and_whole(x, neck, angle):
    parts = [shapely.box(0, 0, 10, 10), shapely.box(10, 5, 20, 5 + neck), shapely.box(20, 0, 30, 10)]
    zone = shapely.affinity.translate(shapely.affinity.rotate(shapely.union_all(parts), angle), x)
    received = over_the_wire(HideMap(shapely.box(-50, -50, 6050, 50), zones=(Zone(zone, 1, "ring"),))).zones
    assert all(part.shape.is_valid for part in received)
    assert sum(part.shape.area for part in received) == pytest.approx(200, abs=0.1)


def test_suspects_travel_with_their_map():
    suspects = (Suspect(shapely.box(40, 50, 44, 57), 1.5),)
    message = messages.hide_map_to_message(HideMap(shapely.box(0, 0, 99, 99), suspects=suspects), Capture())
    assert messages.hide_map_from_message(message).suspects == suspects
