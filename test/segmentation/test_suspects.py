import cv2
import numpy as np
import pytest

from ladi_ros.segmentation.suspects import responses


@pytest.mark.parametrize("mm_per_px", [0.18, 0.8])
def test_the_bands_leave_no_trace_in_the_responses(monkeypatch, mm_per_px):
    rng = np.random.default_rng(0)
    image = cv2.blur(rng.integers(0, 256, (700, 150, 3), np.uint8), (3, 3))
    searched = rng.random((np.array(image.shape[:2]) * mm_per_px // responses.CELL_MM).astype(int)) > 0.2
    banded = list(responses.responses(image, searched, mm_per_px))
    monkeypatch.setattr(responses, "BAND_PX", len(image) + 1)
    assert np.allclose(banded, list(responses.responses(image, searched, mm_per_px)), atol=1e-4)
