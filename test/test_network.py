import numpy as np
import pytest
from scipy import ndimage

from ladi_ros import network


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (3, 1), (3, 2), (4, 2), (6, 4)])
@pytest.mark.parametrize("band_bytes", [1, 3000, 10**6])
def test_convolving_agrees_with_scipy_in_bands_of_any_size(size, stride, band_bytes, monkeypatch):
    monkeypatch.setattr(network, "BAND_BYTES", band_bytes)
    rng = np.random.default_rng(size)
    values, kernel = (
        rng.standard_normal((3, 20, 28, 2), np.float32),
        rng.standard_normal((size, size, 2, 5), np.float32),
    )
    origin = (0, *[-(size // 2) + (size > 1)] * 2)
    expected = [
        sum(
            ndimage.correlate(values[..., n], kernel[None, ..., n, out], mode="constant", origin=origin) for n in (0, 1)
        )
        for out in range(5)
    ]
    expected = np.stack(expected, -1)[:, ::stride, ::stride]
    assert network.convolve(values, kernel, stride) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("block", "context"), [(2, 0), (4, 3)])
def test_a_saved_network_answers_as_it_did_in_training(block, context, tmp_path):
    torch = pytest.importorskip("torch", reason="only training needs PyTorch")
    from ladi_ros.training.unet import UNet

    torch.manual_seed(0)
    trained = UNet(3, 2, (8, 12, 16), block, context)
    inputs = [torch.randn(2, 32, 48, 3), torch.randn(2, 32 // block, 48 // block, context)][: 1 + bool(context)]
    trained(*inputs)  # so that the batch norms have something to fold in
    trained.save(tmp_path / "weights.npz")
    found = network.Network(tmp_path / "weights.npz").logits(*(own.numpy() for own in inputs))
    assert found == pytest.approx(trained(*inputs).detach().numpy(), abs=1e-3)


def test_a_window_draws_out_the_pictures_edge():
    picture = np.arange(4, dtype=np.uint8).reshape(2, 2)
    assert network.window(picture, -1, 1, 3).tolist() == [[2, 2, 3]] * 3
