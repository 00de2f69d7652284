"""Bags as other people's tools write them, and as our recorder does, without ROS."""

import hashlib
import json
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ladi_ros.bags.settings import RecorderSettings
from ladi_ros.bags.writing import BagWriter, Topic

DEFINITIONS = Path(__file__).parents[2] / "msg"
TYPES = get_typestore(Stores.ROS2_JAZZY)
for _file in DEFINITIONS.glob("*.msg"):
    TYPES.register(get_types_from_msg(_file.read_text(), f"ladi_ros/msg/{_file.stem}"))


def make(kind, **fields):
    """A message whose other fields are empty."""
    kind = kind if "/" in kind else f"ladi_ros/msg/{kind}"
    for name, (shape, detail) in TYPES.fielddefs[kind][1]:
        if name not in fields:
            if shape.name == "NAME":
                fields[name] = make(detail)
            else:
                fields[name] = [] if shape.name != "BASE" else "" if detail[0] == "string" else 0
    return TYPES.types[kind](**fields)


def stamp(nanoseconds):
    return make("builtin_interfaces/msg/Time", sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def image(pixels=None, time=0, encoding="bgr8", padding=0):
    pixels = np.zeros((4, 6, 3), np.uint8) if pixels is None else np.ascontiguousarray(pixels)
    rows = np.pad(pixels.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)), constant_values=255)
    return make(
        "sensor_msgs/msg/Image",
        header=make("std_msgs/msg/Header", stamp=stamp(time)),
        height=len(pixels),
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=rows.shape[1],
        data=rows.ravel(),
    )


def compressed(pixels, time=0, codec="png"):
    header, data = make("std_msgs/msg/Header", stamp=stamp(time)), cv2.imencode(f".{codec}", pixels)[1].ravel()
    return make("sensor_msgs/msg/CompressedImage", header=header, format=f"bgr8; {codec} compressed bgr8", data=data)


def document(name, content):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    return make("Document", name=name, digest=digest(content), content=np.frombuffer(content, np.uint8))


def digest(content):
    return hashlib.sha256(content).hexdigest()


def event(kind, capture_id, time, reasons=(), failure="", **capture):
    fields = {"capture": make("Capture", id=capture_id, stamp=stamp(time), **capture)}
    if reasons:
        fields["reasons"] = [make("Reason", code=code, text=f"{code}.") for code in reasons]
    if failure:
        fields |= {"stage": "lighting", "text": failure}
    return make(kind, **fields)


def raw(message):
    return bytes(TYPES.serialize_cdr(message, message.__msgtype__))


def write_bag(path, messages, storage="MCAP", compression="NONE", same_time=False):
    """From (topic, message) pairs."""
    writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for number, (topic, message) in enumerate(messages, 1):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=TYPES)
            writer.write(connections[topic], 1 if same_time else number, raw(message))
    return path


def read_bag(path):
    """By the library's own reader, which trusts metadata.yaml."""
    with Reader(path) as reader:
        return [(one.topic, TYPES.deserialize_cdr(data, one.msgtype)) for one, _, data in reader.messages()]


@contextmanager
def recorder(path, **settings):
    writer = BagWriter(RecorderSettings(path, **{"min_free_mb": 0, **settings}), DEFINITIONS)
    try:
        yield writer
    finally:
        writer.close()


def record_frame(writer, time, camera="camera"):
    writer.write_frame(Topic(f"/{camera}/image_raw", "sensor_msgs/msg/Image"), raw(image(time=time)))
