import random

import pytest

from ladi_ros.export.names import file_stem, free_stem


@pytest.mark.parametrize(
    ("text", "stem"),
    [
        ("H-0042", "H-0042"),
        ("Häute 7.2 皮", "Häute 7.2 皮"),
        ("../up", "%2E.%2Fup"),
        ("a\\b:c\n", "a%5Cb%3Ac%0A"),
        ("con", "%63on"),
        ("-rf ", "%2Drf%20"),
        ("a~2", "a%7E2"),
    ],
)
def test_stems(text, stem):
    assert file_stem(text) == stem


def test_different_texts_give_different_plain_names():
    pick = random.Random(0)
    texts = {"".join(pick.choices("a./%2F ~\0皮", k=pick.choice([0, 1, 2, 3, 4, 250]))) for _ in range(3000)}
    stems = {file_stem(text) for text in texts}
    assert len(stems) == len(texts)
    assert all(0 < len(stem.encode()) <= 120 and "/" not in stem and stem[0] != "." for stem in stems)


def test_a_taken_stem_is_numbered():
    assert free_stem("a", {"a", "a~2"}.__contains__) == "a~3"
