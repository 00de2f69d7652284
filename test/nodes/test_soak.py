"""A short form of scripts/soak.py, and proof that its audit notices what it looks for."""

import runpy
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from export.samples import IMAGE, OTHER_HIDE, READY
from store.fixture import StoreFixture

SCRIPTS = Path(__file__).parents[2] / "scripts"


def test_every_hide_is_accounted_for_when_each_node_is_killed_the_link_cut_and_the_disk_filled(tmp_path):
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("the small disk needs user namespaces, which this system does not allow")
    command = [sys.executable, SCRIPTS / "soak.py", "--hides", "11", "--calm", "3", "--logs", tmp_path]
    soak = subprocess.run(command, capture_output=True, text=True)
    assert soak.returncode == 0, soak.stdout + soak.stderr
    assert soak.stdout.splitlines()[0].count(": 1") == 9, "seven nodes, the link and the disk, once each"


def test_the_audit_notices_lost_doubled_and_swapped_hides(tmp_path):
    audit, store = runpy.run_path(str(SCRIPTS / "soak_audit.py")), StoreFixture(tmp_path)
    outlines, told = {"a": READY.outline, "b": OTHER_HIDE.outline}, {"a": "delivered", "b": "pending"}
    for name, hide_map in (("a", READY), ("b", OTHER_HIDE)):
        store.inspect(name, hide_map)
        cv2.imwrite(str(tmp_path / f"{name}.png"), IMAGE)
    a, b = ((name, (store.hot / name).read_bytes()) for name in store.visible())

    def faults(jobs, **heard):
        ends = audit["audit_ends"](store.database, told | heard, jobs, [])
        return [*ends, *audit["audit_files"](store.database, tmp_path, jobs, outlines, tmp_path)]

    assert faults([a, b]) == []
    assert "got it 0 times" in faults([a])[0] and "got it 2 times" in faults([a, b, b])[0]
    assert "has the map of a" in faults([a, ("b.dxf", a[1])])[0]
    assert "heard failed" in faults([a, b], a="failed")[0] and "heard held" in faults([a, b], c="held")[0]
    store.dispatch.close()
