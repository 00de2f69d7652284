import argparse
import random
from pathlib import Path

import pytest
from bags.making import compressed, digest, document, event, image, make, write_bag

from ladi_ros.bags import command
from ladi_ros.bags.plan import Overrides, Plan
from ladi_ros.bags.reading import Bag
from ladi_ros.errors import LadiError, UsageError

LEFT, RIGHT, SECOND = "/left/image_raw", "/right/image_raw", 10**9
PAIR = {"calibration": Path("pair.yaml"), "cameras": ["left", "right"]}
CELL = [
    ("/parameters", document("preprocessing", {"cameras": ["left", "right"], "mm_per_px": ""})),
    ("/parameters", document("postprocessing", {"margin_mm": 0.0})),
    ("/calibration", document("table.yaml", b"first")),
]


@pytest.fixture
def plan(tmp_path):
    return lambda messages, **given: Plan(Bag(write_bag(tmp_path / "bag", messages)), Overrides(**given), tmp_path)


def pair(time):
    return [(LEFT, image(time=time)), (RIGHT, image(time=time))]


def named(*topics):
    return [(topic, image()) for topic in topics]


@pytest.mark.parametrize(
    ("topics", "given", "chosen"),
    [
        (["/odd"], {"mm_per_px": 1}, {"camera": "/odd"}),
        (["/a/raw", "/a/raw/half"], {"mm_per_px": 1, "topics": ["a/raw"]}, {"camera": "/a/raw"}),
        (["/a/raw", "/ab/raw"], {"mm_per_px": 1, "topics": ["/a/"]}, {"camera": "/a/raw"}),
        (["/x/right/raw", "/x/left/raw", "/door"], PAIR, {"left": "/x/left/raw", "right": "/x/right/raw"}),
        (["/0", "/1"], {**PAIR, "topics": ["left=/1", "right=0"]}, {"left": "/1", "right": "/0"}),
    ],
)
def test_the_topics_that_are_meant(plan, topics, given, chosen):
    assert plan(named(*topics), **given).topics == chosen


@pytest.mark.parametrize(
    ("messages", "given", "text"),
    [
        (named("/a", "/b", "/b"), {"mm_per_px": 1}, r"--topic: /a \(1 frames\), /b \(2 frames\)"),
        (named("/a"), {"mm_per_px": 1, "topics": ["/b"]}, "no images on /b, only on /a"),
        (named("/a"), {}, "give --mm-per-px or --calibration"),
        (named("/0", "/1"), PAIR, "--topic left=NAME"),
        (named("/0", "/1"), {**PAIR, "topics": ["left=/0", "right=/0"]}, "--topic right=NAME"),
        (named("/0", "/1"), {**PAIR, "topics": ["top=/0"]}, "no camera 'top'"),
        (CELL + pair(0), {"mm_per_px": 1}, "several image topics"),
        ([(f"/{cell}{topic}", one) for cell in "ab" for topic, one in CELL + pair(0)], {}, "several cells.*/a/, /b/"),
        (
            [("/parameters", document("preprocessing", {"cameras": ["left"]})), CELL[2], *named(LEFT, "/door")],
            {"topics": ["/door"]},
            "no calibration for these frames",
        ),
    ],
)
def test_doubt_is_put_to_the_user(plan, messages, given, text):
    with pytest.raises(UsageError, match=text):
        plan(messages, **given)


@pytest.mark.parametrize(
    ("messages", "text"),
    [
        ([("/chat", make("std_msgs/msg/String"))], "no Image or CompressedImage; its topics: /chat"),
        ([("/bag_format", document("bag", {"format_version": 3})), *pair(0)], "format version 3; .* up to 2"),
        ([("/bag_format", document("bag", b"[")), *pair(0)], "not as a cell records it"),
    ],
)
def test_a_bag_that_cannot_be_replayed_is_refused(plan, messages, text):
    with pytest.raises(LadiError, match=text):
        plan(messages)


def test_one_of_two_cells_in_a_bag_is_chosen_by_its_namespace(plan):
    messages = [(f"/{cell}{topic}", one) for cell in "ab" for topic, one in CELL + pair(0)]
    assert plan(messages, topics=["b"]).topics == {"left": f"/b{LEFT}", "right": f"/b{RIGHT}"}


def test_equal_and_close_stamps_each_get_a_name(plan):
    shots = plan([("/x", compressed(image().data, time)) for time in (0, 0, 1, 0)], mm_per_px=1).captures()
    zero = "frame-0-000000000"
    assert [shot.stem for shot in shots] == [zero, f"{zero}~2", "frame-0-000000001", f"{zero}~3"]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("period", [10, SECOND])
def test_frames_pair_with_their_own_partners_and_a_lost_one_is_named(plan, seed, period):
    rng = random.Random(seed)
    times = [number * period for number in range(20)]
    lost = dict.fromkeys(rng.sample(times, 4), rng.choice((LEFT, RIGHT)))
    messages = [
        (topic, frame)
        for time in times
        for topic, frame in rng.sample(pair(time), 2)
        if lost.get(time) != topic  # that camera's frame never came
    ]
    shots = list(plan(messages, **PAIR).captures())
    assert [shot.job.stamp for shot in shots] == times
    for shot in shots:
        if shot.job.stamp in lost:
            assert lost[shot.job.stamp] in shot.fault and not shot.excused
        else:
            assert [frame.stamp for frame in shot.frames.values()] == [shot.job.stamp] * 2


@pytest.mark.parametrize(
    ("arrivals", "whole"),
    [("L0 R0 L0 L0 R0", [True, False, True]), ("L1 R1 L2 L1 R1 L2 R2", [True, False, True, True])],
    ids=["unset clock", "looped bag"],
)
def test_a_lost_frame_is_not_made_up_for_by_a_repeated_stamp(plan, arrivals, whole):
    messages = [({"L": LEFT, "R": RIGHT}[one[0]], image(time=int(one[1]) * SECOND)) for one in arrivals.split()]
    assert [not shot.fault for shot in plan(messages, **PAIR).captures()] == whole


def test_cameras_whose_stamps_differ_a_little_are_paired(plan):
    times = [number * SECOND for number in range(3)]
    messages = [one for time in times for one in ((LEFT, image(time=time)), (RIGHT, image(time=time + 10**7)))]
    assert [(len(shot.frames), shot.job.stamp) for shot in plan(messages, **PAIR).captures()] == [(2, t) for t in times]


def capture(name, time, recipe, calibration=b"first", **fields):
    job = {"hide_id": name, "recipe": "lot", "calibration_digest": digest(calibration), **fields}
    return [*pair(time), ("/hide_map", event("HideMap", name, time, recipe_digest=digest(recipe), **job))]


def test_each_capture_gets_the_documents_that_it_was_inspected_with(plan):
    messages = [
        *CELL,
        *capture("teaching", 1 * SECOND, b"", image_only=True),
        *capture("a/1", 2 * SECOND, b"old"),
        ("/recipe", document("lot", b"old")),  # after its capture, as a latched message can be
        ("/recipe", document("lot", b"new")),
        ("/calibration", document("table.yaml", b"second")),
        ("/parameters", document("postprocessing", {"margin_mm": 5.0})),
        *capture("b", 3 * SECOND, b"new", b"second"),
        *capture("c", 4 * SECOND, b"never recorded"),
    ]
    first, second, third = plan(messages).captures()
    for shot, stem, recipe, calibration, margin in (
        (first, "a%2F1", b"old", b"first", 0),
        (second, "b", b"new", b"second", 5),
    ):
        assert (shot.stem, shot.recipe.read_bytes()) == (stem, recipe)
        assert Path(shot.parameters["preprocessing"]["calibration"]).read_bytes() == calibration
        assert shot.parameters["postprocessing"] == {"margin_mm": margin}
    assert "lacks the recipe 'lot'" in third.fault


def test_flags_override_the_bag(plan, tmp_path):
    given = {"topics": [RIGHT], "mm_per_px": 0.5, "recipe": Path("mine.recipe"), "settings": {"margin_mm": 3}}
    (shot,) = plan(CELL + capture("a", 1, b"lot"), **given).captures()
    assert (shot.stem, shot.recipe, shot.recipe_name) == ("a", Path("mine.recipe"), "mine")
    assert shot.parameters == {
        "preprocessing": {"cameras": ["camera"], "mm_per_px": 0.5},
        "segmentation": {"recipes": str(tmp_path / "recipes"), "default_recipe": ""},
        "postprocessing": {"margin_mm": 3},
    }


def test_settings_come_from_the_bag_unless_set_and_paths_never_do(tmp_path, capsys):
    recorded = {"sensitivity": 0.9, "recipes": "/elsewhere", "of_a_later_release": 1}
    messages = [*CELL, ("/parameters", document("segmentation", recorded)), *capture("a", 1, b"")]
    command.add_arguments(parser := argparse.ArgumentParser())
    words = [str(write_bag(tmp_path / "bag", messages)), "--out", str(tmp_path / "out"), "--set"]
    found = command.prepare(parser.parse_args([*words, "coarsest_mm_per_px=4"]), tmp_path).plan.parameters()
    assert found["postprocessing"] == {"margin_mm": 0, "coarsest_mm_per_px": 4}
    assert found["segmentation"] == {
        "sensitivity": 0.9,
        "recipes": f"{tmp_path}/documents/recipes",
        "default_recipe": "",
    }
    for wrong, text in (("sensitivity=7", "from 0 to 1"), ("recipes=/x", "choose from")):
        with pytest.raises(SystemExit):
            parser.parse_args([*words, wrong])
        assert text in capsys.readouterr().err


def test_a_capture_without_frames_is_a_fault_unless_the_cell_failed_it_too(plan):
    events = [("/hide_map", event("HideMap", "a", 1)), ("/failure", event("Failure", "b", 2, failure="no light"))]
    shots = plan(CELL + events + pair(SECOND)).captures()
    assert [(bool(shot.fault), shot.excused) for shot in shots] == [(False, False), (True, False), (True, True)]
