"""Which versions are chosen: by the shipped locks, and by resolving against a made-up history."""

import json

import pytest

from harness.environments import Environments, Needs, relock
from harness.environments.locks import Locks, shipped_locks
from harness.environments.plan import Package
from harness.environments.platforms import UV_PLATFORMS, targets
from harness.errors import UnavailableError
from harness.releases import Catalogue
from harness.releases.listing import read_listing
from tests.support.index import Index, make_archive, make_wheel


@pytest.mark.parametrize("host", UV_PLATFORMS)
def test_every_release_with_a_wheel_has_a_hashed_lock(catalogue, host):
    locks = shipped_locks()
    for release in catalogue.known:
        lock = locks.lock(release.version, host)
        if host == "linux-aarch64" and release < catalogue.exact("0.24.0"):
            assert lock is None
            continue
        assert lock.target in targets(release, host)
        assert {"numpy", "scipy"} < lock.core.keys()
        assert "pandas" in lock.pandas
        for pin in (lock.core | lock.pandas).items():
            assert locks.hashes(Package(*pin), lock.target), (pin, lock.target)


def test_apple_silicon_runs_old_releases_under_rosetta():
    platforms = [shipped_locks().lock(v, "osx-arm64").target.platform for v in ("1.0.1", "1.0.2")]
    assert platforms == ["osx-64", "osx-arm64"]


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))
    with Index() as index:
        for day, name, version, options in [
            ("01-01", "numpy", "1.0", {}),
            ("02-01", "numpy", "2.0", {"python": ">=3.10"}),
            ("04-01", "numpy", "3.0", {}),
            ("01-01", "scipy", "1.0", {}),
            ("04-01", "scipy", "2.0", {}),
            ("03-15", "pandas", "2.0rc1", {}),
            ("01-01", "pandas", "1.0", {}),
            ("04-01", "pandas", "2.0", {}),
            ("01-01", "setuptools", "1.0", {}),
            ("05-01", "late", "1.0", {"requires": ["helper"]}),
            ("06-01", "late", "2.0", {"requires": ["numpy>=3"]}),
            ("07-01", "late", "3.0", {}),
            ("05-10", "helper", "1.0", {}),
            ("05-11", "helper", "2.0", {}),
        ]:
            index.add(make_wheel(tmp_path, name, version, **options), f"2024-{day}")
        for minor in (7, 10, 12):
            tag = f"cp3{minor}-none-any"
            index.add(make_wheel(tmp_path, "scikit-learn", "9.0", tag=tag), "2024-03-01")
        index.configure(monkeypatch)
        yield index


def plan(needs, catalogue=None):
    catalogue = catalogue or Catalogue()
    with Environments(catalogue) as environments:
        return environments._planner.plan(catalogue.newest(), needs)


def test_a_new_release_gets_its_day_and_the_oldest_python_that_keeps_up(history):
    found = plan(Needs())
    assert found.versions == {"numpy": "2.0", "scikit-learn": "9.0", "scipy": "1.0"}
    assert found.target.python == "3.10"
    assert plan(Needs(python="newest")).target.python == "3.12"


@pytest.mark.parametrize(
    ("needs", "expected"),
    [
        (Needs(("late", "pandas")), {"late": "1.0", "helper": "1.0", "pandas": "1.0"}),
        (Needs(("pandas>1",)), {"pandas": "2.0", "numpy": "2.0"}),
        (Needs(("late>1",)), {"late": "3.0", "numpy": "2.0"}),
        (Needs(("late==2",)), {"late": "2.0", "numpy": "3.0"}),
        (Needs(pins=("numpy==3.0",)), {"numpy": "3.0"}),
    ],
)
def test_only_what_must_be_later_than_the_day_is(history, needs, expected):
    assert (expected | {"scipy": "1.0"}).items() <= plan(needs).versions.items()


def test_an_index_on_disk_only_supplies_what_the_others_lack(history, tmp_path, monkeypatch):
    for name in ("pandas", "private"):
        wheel = make_wheel(tmp_path / "simple" / name, name, "1.0")
        wheel.with_name("index.html").write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", (tmp_path / "simple").as_uri())
    assert plan(Needs(("pandas",))).versions["pandas"] == "1.0"
    assert plan(Needs(("private",))).versions["private"] == "1.0"


def test_a_package_that_never_existed_is_named(history):
    with pytest.raises(UnavailableError, match="nowhere was not found"):
        plan(Needs(("nowhere",)))


def test_an_index_without_upload_times_gives_the_newest_and_says_so(history):
    history.upload_times = False
    catalogue = Catalogue()
    assert plan(Needs(("pandas",)), catalogue).versions["pandas"] == "2.0"
    assert "no upload times" in catalogue.notes[0]


def test_relocking_writes_what_the_harness_reads(history, tmp_path, monkeypatch):
    monkeypatch.setattr(relock, "UV_PLATFORMS", ["linux-64", "win-64"])
    relock.relock(tmp_path / "releases.json", tmp_path / "locks.json")
    (release,) = read_listing(tmp_path / "releases.json")
    assert (release.version, release.day) == ("9.0", "2024-03-01")
    lock = Locks(tmp_path / "locks.json").lock("9.0", "win-64")
    assert str(lock) == "3.10 numpy==2.0 scikit-learn==9.0 scipy==1.0 + pandas==1.0"
    assert len(json.loads((tmp_path / "locks.json").read_text())["hashes"]) == 4


def test_a_dependency_uploaded_late_does_not_hold_a_package_back(history, tmp_path):
    history.add(make_wheel(tmp_path, "tool", "1.0"), "2023-01-01")
    history.add(make_wheel(tmp_path, "tool", "2.0", requires=["helper", "pandas"]), "2024-02-01")
    history.add(make_wheel(tmp_path, "tool", "3.0"), "2024-04-01")
    expected = {"tool": "2.0", "helper": "1.0", "pandas": "1.0"}
    assert expected.items() <= plan(Needs(("tool",))).versions.items()


def test_no_lock_for_apple_silicon_has_the_scipy_that_macos_refuses(catalogue):
    locks = (shipped_locks().lock(release.version, "osx-arm64") for release in catalogue.known)
    assert not any(lock.core["scipy"].startswith("1.15.") for lock in locks)


def test_a_folder_of_wheels_can_stand_in_for_the_index(history, tmp_path, monkeypatch):
    release = Catalogue().newest()
    history.stop()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    with Environments(Catalogue()) as environments:
        assert environments._planner.plan(release, Needs(("pandas",))).versions["pandas"] == "2.0"


def test_a_mirror_that_dates_only_recent_files_gets_a_note(history, tmp_path):
    history.add(make_wheel(tmp_path, "tool", "1.0"), uploaded=None)
    history.add(make_wheel(tmp_path, "tool", "2.0"), "2026-07-01")
    catalogue = Catalogue()
    assert plan(Needs(("tool", "late")), catalogue).versions["tool"] == "2.0"
    (note,) = catalogue.notes
    assert "no upload times for the older versions of tool" in note


def test_a_wheel_on_disk_for_another_python_hides_nothing(history, tmp_path, monkeypatch):
    history.add(make_archive(make_wheel(tmp_path / "source", "tool", "1.0")), "2024-01-01")
    folder = tmp_path / "simple" / "scikit-learn"
    wheel = make_wheel(folder, "scikit-learn", "9.0", tag="cp39-none-any")
    (folder / "index.html").write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", folder.parent.as_uri())
    assert plan(Needs(("tool",), python="3.12")).versions["tool"] == "1.0"
