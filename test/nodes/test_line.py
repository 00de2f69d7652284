"""A whole line: a vendor's free-running camera, a PLC, someone's own segmentation, an operator and an MES."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from export.readers import good_leather, read_dxf
from harness import running_graph
from ladi_ros.msg import CellState, HideMap, Reason
from ladi_ros.srv import ChangeHide, CheckSpecies, EditHide, GetHide, GetHideChanges
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from ladi_ros.devices.plc.registers import Answer
from ladi_ros.devices.plc.settings import PlcSettings
from ladi_ros.devices.plc.simulated import SimulatedPlc
from ladi_ros.hide import Zone
from ladi_ros.ros import images, messages, qos
from ladi_ros.ros.client import Client
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS
from ladi_ros.simulation.scoring import score

ROOT = Path(__file__).parents[2]
LOOK = replace(LOOKS["brown-on-green"], faintest=1)  # the example node knows only solid ink
HIDES = {f"H{seed}": render_hide(seed, (640, 520), 0.9, LOOK, marks=["ring", "scar"], holes=1) for seed in (1, 2, 3)}
EVERY_STATE = QoSProfile(depth=100, durability=qos.LATCHED.durability)


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("line"), np.random.default_rng(0)
    with running_graph(folder / "logs", "line1") as graph, SimulatedPlc(PlcSettings("-")) as plc:
        line = SimpleNamespace(graph=graph, plc=plc, cutter=folder / "cutter", folder=folder, on_table="H1")
        line.cutter.mkdir()
        camera = graph.node.create_publisher(Image, "/vendor/image", qos.FRAMES)

        def expose():
            header, picture = Header(stamp=graph.node.get_clock().now().to_msg()), HIDES[line.on_table].image
            camera.publish(images.to_message(picture ^ rng.integers(0, 2, picture.shape, np.uint8), header))

        graph.node.create_timer(0.5, expose)
        graph.node.create_service(CheckSpecies, "check_species", another_species)
        patient = {"timeout_s": 30, "heartbeat_timeout_s": 120, "period_s": 0.2}
        nodes = {
            "cell": {"time_limits": {"connect_s": 60}},
            "lighting_control": {},
            "camera/camera_driver": {"driver": "topic", "topic": "/vendor/image", "timeout_s": 30},
            "preprocessing": {"mm_per_px": 0.9},
            "postprocessing": {},
            "cutter_interface": {
                **{"hot_folder": line.cutter, "output_folder": folder / "out", "store_folder": folder / "store"},
                "profile": {"origin_x_mm": 100, "x_axis": "left"},
            },
            "plc_interface": {"host": "127.0.0.1", "port": plc.settings.port, **patient},
        }
        graph.start("segmentation", command=[sys.executable, str(ROOT / "examples/own_segmentation.py")])
        for name, parameters in nodes.items():
            graph.start(name, parameters)
        line.states = graph.listen(CellState, "state", EVERY_STATE)
        yield line


def read_changes(line):
    """One life of an MES reader, which keeps what it knows in a file."""
    file = line.folder / "mes.json"
    known = json.loads(file.read_text()) if file.exists() else {"after": 0, "kinds": {}, "usable": {}}
    with Client("line1", line.graph.processes.domain) as mes:
        mes.wait_for_nodes(["cutter_interface"])
        while events := mes.call(
            GetHideChanges, "get_hide_changes", after=known["after"], limit=3, with_maps=True
        ).events:
            for event in events:
                known["kinds"].setdefault(event.capture.hide_id, []).append(event.kind)
                for hide_map in event.hide_map:
                    known["usable"][event.capture.hide_id] = hide_map.usable_area
                known["after"] = event.sequence
    file.write_text(json.dumps(known))
    return known


def inspect(line, hide_id, result):
    line.on_table, plc = hide_id, line.plc
    assert plc.start(line.graph.wait, hide_id, "L7") == Answer.ACCEPTED
    line.graph.wait(lambda: plc["result"] not in ("inspecting", "pending"), "a result", 300)
    assert (plc["result_hide_id"], plc["result"]) == (hide_id, result), line.states[-1]
    line.graph.wait(lambda: line.states[-1].capture.hide_id == hide_id)
    return line.graph.call(GetHide, "get_hide", capture_id=line.states[-1].capture.id)


def set_parameter(line, node, name, value):
    change = Parameter(name, value=value).to_parameter_msg()
    assert line.graph.call(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0].successful


def another_species(_, response):
    response.species, response.reasons = "cow", [Reason(code="species_mismatch", text="This is cow.")]
    return response


def test_each_party_ends_with_the_right_maps_and_states(line):
    graph, plc, found = line.graph, line.plc, {}
    shown = graph.listen(HideMap, "suspects")
    found["H1"] = inspect(line, "H1", "delivered")
    assert graph.wait(lambda: shown)[0].defects == found["H1"].hide_map.defects
    assert list(read_changes(line)["kinds"]) == ["H1"]

    set_parameter(line, "cell", "expected_species", "goat")  # so the next hide is held
    held = inspect(line, "H2", "held")
    graph.wait(lambda: plc["state"] == "held")
    plc["start"] = 0
    graph.kill("plc_interface")
    plc["start"] = 1
    graph.restart("plc_interface")
    graph.wait(lambda: plc["answer"] == Answer.IGNORED and plc["state"] == "held")
    plc["start"] = 0
    assert [path.name for path in line.cutter.glob("*.dxf")] == ["H1.dxf"]

    first = messages.hide_map_from_message(held.hide_map)
    scar = shapely.Point(first.usable.buffer(-15).representative_point()).buffer(10)
    edited = messages.hide_map_to_message(
        replace(first, zones=(*first.zones, Zone(scar, 1, "operator"))), held.hide.capture
    )
    hide = graph.call(
        EditHide, "edit_hide", capture_id=held.hide.capture.id, revision=held.hide.revision, hide_map=edited
    ).hide
    graph.call(ChangeHide, "release_hide", capture_id=hide.capture.id, revision=hide.revision)
    graph.wait(lambda: (plc["state"], plc["result"], plc["result_hide_id"]) == ("idle", "delivered", "H2"))
    found["H2"] = graph.call(GetHide, "get_hide", capture_id=hide.capture.id)
    final = graph.listen(HideMap, "final_map", qos.LATCHED)
    graph.wait(lambda: final and (final[-1].defects, list(final[-1].reasons)) == (found["H2"].hide_map.defects, []))
    assert final[-1].header.frame_id == "line1/table"

    set_parameter(line, "cell", "expected_species", "")
    set_parameter(line, "postprocessing", "margin_mm", 12)
    found["H3"] = inspect(line, "H3", "delivered")

    mes, straight = read_changes(line), ["opened", "ready", "sending", "delivered"]
    reviewed = ["opened", "held", "edited", "released", "sending", "delivered"]
    # Suspects are noted whenever their search ends, and change no state.
    kinds = {hide_id: [kind for kind in told if kind != "suspected"] for hide_id, told in mes["kinds"].items()}
    assert kinds == {"H1": straight, "H2": reviewed, "H3": straight}
    assert sorted(path.name for path in line.cutter.glob("*.dxf")) == ["H1.dxf", "H2.dxf", "H3.dxf"]
    for hide_id, stored in found.items():
        hide_map = messages.hide_map_from_message(stored.hide_map)
        assert not score(hide_map, HIDES[hide_id].truth).lost and stored.hide.capture.lot == "L7"
        assert hide_map.outline.hausdorff_distance(HIDES[hide_id].truth.outline) < 5
        drawn = good_leather(read_dxf((line.cutter / f"{hide_id}.dxf").read_bytes()))
        cut = shapely.transform(drawn, lambda xy: xy * (-1, 1) + (100, 0))
        assert (cut - hide_map.usable).area < 0.1 and cut.area == pytest.approx(hide_map.usable.area, rel=0.02)
        assert mes["usable"][hide_id] == pytest.approx(hide_map.usable.area / 1e6, rel=1e-4)
        marks = shapely.union_all([mark.zone for mark in HIDES[hide_id].truth.marks])
        assert (hide_map.usable.distance(marks) > 8) == (hide_id == "H3"), "the margin holds from the next hide on"
    assert not messages.hide_map_from_message(found["H2"].hide_map).usable.intersects(scar.buffer(-1))

    seen = [(state.state, state.result) for state in line.states if state.capture.hide_id == "H2"]
    assert [state for state in dict.fromkeys(seen) if state[0] != "not_ready" and state[1] != "pending"] == [
        ("busy", "inspecting"),
        ("table_free", "inspecting"),
        ("held", "held"),
        ("idle", "delivered"),
    ]


def test_the_cutters_frame_is_on_tf_static(line):
    (message,) = line.graph.wait((received := line.graph.listen(TFMessage, "/tf_static", qos.LATCHED)).copy)
    (pose,) = message.transforms
    assert (pose.header.frame_id, pose.child_frame_id, len(received)) == ("line1/table", "line1/cutter", 1)
    # Half a turn about y takes x to the left, and leaves y up.
    assert (pose.transform.translation.x, abs(pose.transform.rotation.y)) == (0.1, pytest.approx(1))


def test_the_manual_names_every_topic_and_service_of_each_node(line):
    manual, node = (ROOT / "docs/nodes.md").read_text(), line.graph.node
    sections = {part.split()[0]: part for part in manual.split("\n## ")[1:]}
    listings = [node.get_publisher_names_and_types_by_node, node.get_subscriber_names_and_types_by_node]
    for name in set(line.graph.processes.nodes) - {"segmentation"}:
        namespace, _, short = f"/line1/{name}".rpartition("/")
        used = {
            used
            for listing in (*listings, node.get_service_names_and_types_by_node)
            for used, _ in listing(short, namespace)
        }
        used = {
            one.rpartition("/")[2] for one in used if not re.search(f"/_action/|/{short}/|rosout|parameter_events", one)
        }
        assert (name, [one for one in used if not re.search(f"[`/]{one}`", sections[short] + sections["Every"])]) == (
            name,
            [],
        )


def test_a_lost_node_makes_the_cell_not_ready_and_a_start_is_refused(line):
    line.graph.kill("lighting_control")
    line.graph.wait(lambda: line.plc["state"] == "not_ready" and "lighting_control" in line.states[-1].text)
    line.graph.wait(lambda: not line.plc["answer"])
    line.plc["start"] = 1
    assert line.graph.wait(lambda: line.plc["answer"]) == Answer.REFUSED
