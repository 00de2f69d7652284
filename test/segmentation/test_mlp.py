import numpy as np
import pytest

from ladi_ros.segmentation.recipes.colour_table import ColourTable, colour_features
from ladi_ros.segmentation.recipes.mlp import MlpPca, train_pipeline


def differing_beyond_ties(pipeline, features, labels):
    """Sums in another order may tip a pixel whose two best classes are equal to within rounding."""
    best = np.sort(pipeline.predict_proba(features), 1)
    return np.count_nonzero((labels != pipeline.predict(features)) & (best[:, -1] - best[:, -2] > 1e-4))


@pytest.mark.parametrize("classes", [2, 4])
def test_the_plain_arrays_give_the_labels_of_the_scikit_learn_model(classes):
    rng = np.random.default_rng(classes)
    features = rng.normal(0, (1, 2, 0.3, 1, 5, 0.1), (50_000, 6)).astype(np.float32)
    labels = (2 + np.floor(features[:, 0] + features[:, 1] / 2) % classes).astype(np.uint8)
    pipeline = train_pipeline(features[:2000], labels[:2000])
    fast = MlpPca.from_arrays(MlpPca.from_pipeline(pipeline).arrays()).predict(features)
    assert len(np.unique(fast)) == classes
    assert differing_beyond_ties(pipeline, features, fast) == 0


def test_the_colour_table_gives_the_labels_of_the_scikit_learn_model():
    image = np.random.default_rng(0).integers(0, 256, (201, 303, 3), np.uint8)
    features = colour_features(image.reshape(-1, 3))
    pipeline = train_pipeline(features[:2000], (2 + features[:2000].argmax(1)).astype(np.uint8))
    table = ColourTable(MlpPca.from_pipeline(pipeline))
    first, from_memory = table.classify(image), table.classify(image)
    assert differing_beyond_ties(pipeline, features, first.ravel()) == 0
    assert np.array_equal(first, from_memory)
