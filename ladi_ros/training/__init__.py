"""Makes the shipped weights from the simulator. Only this needs PyTorch: `pip install ".[train]"`."""
