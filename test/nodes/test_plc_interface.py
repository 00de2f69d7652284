"""The node alone, with the test as its cell."""

import pytest
from ladi_ros.msg import Capture, CellState

from ladi_ros.devices.plc.registers import RESULTS
from ladi_ros.devices.plc.simulated import SimulatedPlc
from ladi_ros.ros import qos


@pytest.mark.parametrize(("before", "after"), [("delivered", "delivered"), ("held", "unknown")])
def test_a_result_outlasts_a_restart_of_both_the_node_and_the_cell(graph, before, after):
    def exchange():
        for _ in range(3):
            plc["cell_heartbeat"] = 2**15
            graph.wait(lambda: plc["cell_heartbeat"] < 2**15)
        return plc["result_hide_id"], plc["result"]

    with SimulatedPlc() as plc:
        plc["result_hide_id"], plc["result"] = "H1", RESULTS.index(before)
        graph.start("plc_interface", {"host": "127.0.0.1", "port": plc.settings.port, "timeout_s": 30.0})
        cell = graph.publisher(CellState, "state", qos.LATCHED)
        assert exchange() == ("H1", before)  # the cell, not yet heard, may still have the hide
        cell.publish(CellState(state=CellState.IDLE))
        graph.wait(lambda: exchange() == ("H1", after))
        cell.publish(CellState(state=CellState.BUSY, result="inspecting", capture=Capture(id="2", hide_id="H2")))
        graph.wait(lambda: exchange() == ("H2", "inspecting"))
        cell.publish(CellState(state=CellState.IDLE))
        graph.wait(lambda: exchange() == ("H2", "unknown"))
