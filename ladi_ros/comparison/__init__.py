"""The first paper's experiment: five classifiers compared."""
