import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/two_pcs.py"


def can_make_networks():
    as_root = ["--map-root-user"] if os.geteuid() else []
    probe = ["unshare", "--net", "--mount", *as_root, "ip", "link", "add", "type", "veth"]
    return all(map(shutil.which, ("unshare", "nsenter", "ip", "tc"))) and not subprocess.run(probe).returncode


@pytest.mark.skipif(not can_make_networks(), reason="needs iproute2, and the right to make network namespaces")
def test_two_cells_with_their_cameras_on_another_pc_keep_apart():
    done = subprocess.run([sys.executable, SCRIPT, "--hides", "1"], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("hide-1: delivered") == 2
