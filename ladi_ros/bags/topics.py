"""Which of a bag's topics are meant. Where it could be several, the user chooses."""

from collections.abc import Sequence

from ladi_ros.bags.reading import Bag
from ladi_ros.bags.recording import namespaces
from ladi_ros.errors import LadiError, UsageError

IMAGE, COMPRESSED, INFO = (f"sensor_msgs/msg/{name}" for name in ("Image", "CompressedImage", "CameraInfo"))


def choose_cell(bag: Bag, wishes: Sequence[str]) -> str | None:
    """The namespace of the cell whose recording is meant, if any."""
    cells = namespaces(bag)
    if wishes:
        wanted = _absolute(wishes[0].rpartition("=")[2]).rstrip("/") + "/"
        return max((cell for cell in cells if wanted.startswith(cell)), key=len, default=None)
    if len(cells) > 1:
        raise UsageError(f"{bag.path} holds several cells; choose one with --topic: {', '.join(cells)}")
    return cells[0] if cells else None


def choose_topics(bag: Bag, cameras: Sequence[str], wishes: Sequence[str], usual: Sequence[str] = ()) -> dict[str, str]:
    """Each camera's topic. A wish is a topic, a namespace to look in, or CAMERA=TOPIC. `usual` topics come first."""
    images = image_topics(bag)
    parts = [wish.rpartition("=") for wish in wishes]
    for camera, _, name in parts:
        if camera and camera not in cameras:
            raise UsageError(f"--topic: there is no camera {camera!r}, only {', '.join(cameras)}")
        if not _meant(name, images):
            raise UsageError(f"{bag.path} has no images on {name}, only on {_listed(bag, images)}")
    chosen: dict[str, str] = {}
    for camera in cameras:
        own = [name for owner, _, name in parts if owner == camera]
        names = own or [name for owner, _, name in parts if not owner] or ["/"]
        found = sorted({topic for name in names for topic in _meant(name, images)})
        if len(cameras) > 1 and not own:
            found = [topic for topic in found if f"/{camera}/" in f"{_absolute(topic)}/"]
        found = [topic for topic in found if topic in usual] or found
        if len(found) != 1 and len(cameras) == 1:
            raise UsageError(f"{bag.path} has several image topics; choose one with --topic: {_listed(bag, found)}")
        if len(found) != 1 or found[0] in chosen.values():
            raise UsageError(
                f"which topic is camera {camera}'s? Say --topic {camera}=NAME, with one of {_listed(bag, images)}"
            )
        chosen[camera] = found[0]
    return chosen


def image_topics(bag: Bag) -> list[str]:
    if not (images := bag.topics(IMAGE, COMPRESSED)):
        others = ", ".join(sorted(topic for topic in bag.kinds if bag.counts[topic])) or "none"
        raise LadiError(f"{bag.path} holds no Image or CompressedImage; its topics: {others}")
    return images


def info_topic(topic: str) -> str:
    """Where image_transport puts a camera's CameraInfo."""
    return topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"


def _meant(name: str, topics: Sequence[str]) -> list[str]:
    name = _absolute(name).rstrip("/")
    exact = [topic for topic in topics if _absolute(topic) == name]
    return exact or [topic for topic in topics if _absolute(topic).startswith(f"{name}/")]


def _absolute(name: str) -> str:
    return "/" + name.lstrip("/")


def _listed(bag: Bag, topics: Sequence[str]) -> str:
    return ", ".join(f"{topic} ({bag.counts[topic]} frames)" for topic in topics)
