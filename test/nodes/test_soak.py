"""A short form of scripts/soak.py, and proof that its audit notices what it looks for."""

import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from export.samples import IMAGE, OTHER_HIDE, PLACEMENT, READY
from store.fixture import StoreFixture

from ladi_ros.export.formats import cutter_file
from ladi_ros.export.profile import Profile

SCRIPTS = Path(__file__).parents[2] / "scripts"


def test_every_hide_is_accounted_for_when_each_fault_strikes_once(tmp_path):
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("the small disk needs user namespaces, which this system does not allow")
    command = [sys.executable, SCRIPTS / "soak.py", "--hides", "0", "--between", "0", "--calm", "1", "--logs", tmp_path]
    command += ["--link", "hot_folder"]
    soak = subprocess.run(command, capture_output=True, text=True)
    assert soak.returncode == 0, soak.stdout + soak.stderr
    assert soak.stdout.splitlines()[0].count(": 1") == 17, "seven nodes killed, nine other faults, and a located hide"


def test_the_audit_notices_lost_doubled_and_swapped_hides(tmp_path):
    audit, store = runpy.run_path(str(SCRIPTS / "soak_audit.py")), StoreFixture(tmp_path)
    truth = audit["Truth"].of
    truths = {"a": truth(READY.outline, IMAGE), "b": truth(OTHER_HIDE.outline, IMAGE[::-1])}
    store.inspect("a")
    store.dispatch.deliver(store.open("b"), OTHER_HIDE, lambda: (IMAGE[::-1], PLACEMENT))
    store.dispatch.result_writer.finish()
    a, b = ((name, (store.hot / name).read_bytes()) for name in store.visible())

    def faults(jobs=(a, b), truths=truths, **heard):
        ends = audit["audit_ends"](store.database, {"a": ["delivered"], "b": ["pending"]} | heard, [])
        return [
            *ends,
            *audit["audit_cutter"](store.database, jobs),
            *audit["audit_files"](store.database, tmp_path, truths),
        ]

    assert faults() == []
    assert "got it 0 times" in faults([a])[0] and "got it 2 times" in faults([a, b, b])[0]
    one_zone_less = cutter_file(replace(READY, zones=READY.zones[:1]), Profile())
    assert faults([("a.dxf", one_zone_less), b]) == ["a: the cutter has another map than the store says"]
    swapped = faults(truths={"a": truths["b"], "b": truths["a"]})
    assert {"a: the store has the map of b", "a: the store has another picture"} <= set(swapped)
    assert "heard ['failed']" in faults(a=["failed"])[0] and "heard ['held']" in faults(c=["held"])[0]
    store.dispatch.close()
