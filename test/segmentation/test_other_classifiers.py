import numpy as np
import pytest
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from ladi_ros.segmentation.recipes.classifier import classifier_type
from ladi_ros.segmentation.recipes.other_classifiers import Gmm, Knn, Svm

PROBES = np.random.default_rng(1).random((3000, 3), np.float32)


def clusters(classes, spread, count=300):
    rng = np.random.default_rng(0)
    which = np.arange(count) % classes
    centres = np.array([[0.2, 0.2, 0.2], [0.8, 0.3, 0.2], [0.3, 0.8, 0.4], [0.5, 0.5, 0.9]])
    return (centres[which] + rng.normal(0, spread, (count, 3))).astype(np.float32), (which + 2).astype(np.uint8)


@pytest.mark.parametrize("method", ["mlp", "knn", "svm", "gmm"])
@pytest.mark.parametrize("classes", [2, 4])
def test_each_learns_and_survives_a_file_without_pickles(tmp_path, method, classes):
    features, labels = clusters(classes, 0.04)
    trained = classifier_type(method).fit(features, labels)
    np.savez(tmp_path / "model.npz", **trained.arrays())
    loaded = classifier_type(method).from_arrays(np.load(tmp_path / "model.npz", allow_pickle=False))
    assert np.array_equal(loaded.predict(features), labels)
    assert np.array_equal(loaded.predict(PROBES), trained.predict(PROBES))
    assert loaded.predict(PROBES[:0]).dtype == np.uint8


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("ours", "theirs"), [(Knn, KNeighborsClassifier(3)), (Svm, SVC(C=0.1))])
def test_labels_are_scikit_learns(ours, theirs, classes):
    data = clusters(classes, 0.2)
    assert np.mean(ours.fit(*data).predict(PROBES) == theirs.fit(*data).predict(PROBES)) > 0.998


def test_the_likeliest_mixture_wins():
    features, labels = clusters(4, 0.2)
    mixture = GaussianMixture(3, reg_covar=255.0**-2, max_iter=200, random_state=0)
    likelihood = [mixture.fit(features[labels == label].astype(float)).score_samples(PROBES) for label in range(2, 6)]
    assert np.mean(Gmm.fit(features, labels).predict(PROBES) == np.argmax(likelihood, 0) + 2) > 0.998


def test_a_class_of_one_flat_colour_can_be_learnt():
    features, labels = clusters(3, 0, count=4)
    assert np.array_equal(Gmm.fit(features, labels).predict(features), labels)
