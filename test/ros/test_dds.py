import os
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from uw_enhance_ros.ros import dds


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("FAST", "ROS_", "RMW_"))
    }
    monkeypatch.setattr(os, "environ", kept)
    monkeypatch.setattr(dds.shutil, "disk_usage", lambda _: SimpleNamespace(free=2**30))
    monkeypatch.chdir(tmp_path)


def transports(profile):
    return [element.text for element in ElementTree.parse(profile.shipped).findall(".//{*}type")]


def test_by_default_other_hosts_stay_reachable():
    profile = dds.use_profile()
    assert transports(profile) == ["SHM", "UDPv4"]
    assert os.environ["FASTDDS_DEFAULT_PROFILES_FILE"] == str(profile.shipped)


@pytest.mark.parametrize(
    "setting", [{"ROS_LOCALHOST_ONLY": "1"}, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}]
)
def test_localhost_only_gets_no_network_transport(setting):
    os.environ.update(setting)
    assert transports(dds.use_profile()) == ["SHM"]


@pytest.mark.parametrize(
    "setting",
    [
        {"FASTRTPS_DEFAULT_PROFILES_FILE": __file__},
        {"FASTDDS_DEFAULT_PROFILES_FILE": __file__},
        {"FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA"},
        {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"},
    ],
)
def test_the_users_own_settings_are_left_alone(setting):
    os.environ.update(setting)
    before = dict(os.environ)
    assert not dds.use_profile().fix
    assert before == os.environ


def test_a_profile_in_the_working_folder_is_the_users_own(tmp_path):
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert dds.use_profile().shipped is None


def test_a_missing_profile_and_a_small_dev_shm_are_faults(monkeypatch):
    monkeypatch.setattr(dds.shutil, "disk_usage", lambda _: SimpleNamespace(free=64 * 2**20))
    assert "--shm-size" in dds.choose_profile().fix
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = "gone.xml"
    assert "does not exist" in dds.choose_profile().fix


@pytest.mark.parametrize("name", ["fastdds.xml", "fastdds_localhost.xml"])
def test_each_profile_announces_twice_a_second(pytestconfig, name):
    profile = ElementTree.parse(pytestconfig.rootpath / "config" / name)
    assert [int(part.text) for part in profile.find(".//{*}leaseAnnouncement")] == [0, 500_000_000]


def test_only_fast_dds_is_sent_to_the_profile():
    assert "profile" in dds.loss_remedy("rmw_fastrtps_cpp")
    for middleware, word in ("rmw_cyclonedds_cpp", "rmem_max"), ("rmw_zenoh_cpp", "router"):
        assert word in dds.loss_remedy(middleware)
        assert "profile" not in dds.loss_remedy(middleware)
