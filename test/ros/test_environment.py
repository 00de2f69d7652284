import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ladi_ros.ros.environment import prepare_dds
from ladi_ros.ros.processes import config_file

RANGE, PROFILE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"
ONE_PC, NETWORK = "fastdds.xml", "fastdds_network.xml"


@pytest.mark.parametrize(
    ("given", "profile"),
    [
        ({}, ONE_PC),
        ({RANGE: "SUBNET"}, NETWORK),
        ({"ROS_STATIC_PEERS": "camera-pc"}, NETWORK),
        ({RANGE: "SUBNET", PROFILE: "mine.xml"}, "mine.xml"),
        ({RANGE: "LOCALHOST", PROFILE: str(config_file(NETWORK))}, ONE_PC),  # a replay, from a line PC's shell
    ],
)
def test_the_profile_follows_the_users_settings(monkeypatch, given, profile):
    monkeypatch.setattr(os, "environ", {"AMENT_PREFIX_PATH": os.environ["AMENT_PREFIX_PATH"], **given})
    prepare_dds()
    assert Path(os.environ[PROFILE]).name == profile
    assert os.environ[RANGE] == given.get(RANGE, "LOCALHOST")


@pytest.mark.parametrize(("chosen", "used"), [("", "LOCALHOST"), ("SUBNET", "SUBNET")])
def test_a_sourced_shell_stays_on_this_pc_unless_told_otherwise(monkeypatch, chosen, used):
    sourced = {"AMENT_PREFIX_PATH": os.environ["AMENT_PREFIX_PATH"], "ROS_DISTRO": "jazzy", RANGE: "SUBNET"}
    monkeypatch.setattr(os, "environ", sourced | {"LADI_DISCOVERY": chosen})
    prepare_dds()
    assert os.environ[RANGE] == used


def test_the_table_image_keeps_its_large_datagrams_on_a_network(monkeypatch):
    monkeypatch.setattr(os, "environ", {"AMENT_PREFIX_PATH": os.environ["AMENT_PREFIX_PATH"], RANGE: "SUBNET"})
    prepare_dds(feeds_this_pc=True)
    assert Path(os.environ[PROFILE]).name == ONE_PC


def test_both_profiles_have_the_same_writers_and_readers():
    def endpoints(name):
        profiles = ElementTree.parse(config_file(name)).getroot()[0]
        return [ElementTree.tostring(profile) for profile in profiles if "data_" in profile.tag]

    assert endpoints(ONE_PC) == endpoints(NETWORK) != []
