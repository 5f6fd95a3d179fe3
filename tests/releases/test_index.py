import pytest

from harness.cache import cache_root
from harness.errors import UsageError, WorkError
from harness.releases import Catalogue, catalogue
from tests.support.index import Index, make_wheel

NEWEST_KNOWN = Catalogue().known[-1]


def test_a_release_newer_than_the_locks_is_found_and_remembered(index, publish):
    publish("9.0.0", "9.0.1", "9.1.0rc1", uploaded="2031-02-03")
    (latest,) = Catalogue().select("latest")
    assert (latest.version, latest.day) == ("9.0.1", "2031-02-03")
    index.requests.clear()
    assert Catalogue().defaults()[-1] == latest
    assert Catalogue().select("all")[-1] == latest
    assert Catalogue().select("9.0") == [latest]
    assert index.requests == []


@pytest.mark.parametrize("down", [False, True])
def test_the_default_matrix_asks_once_a_day(index, publish, down):
    publish("9.0.0")
    index.down = down
    newest = [Catalogue().defaults(look=True)[-1].version for _ in range(3)]
    assert newest == [NEWEST_KNOWN.version if down else "9.0.0"] * 3
    assert len(index.requests) == 1


@pytest.mark.parametrize("fault", ["down", "slow", "gone"])
def test_latest_falls_back_with_a_note(index, monkeypatch, fault):
    monkeypatch.setattr(catalogue, "SHORT_TIMEOUT", 0.2)
    index.down, index.delay = fault == "down", 60 * (fault == "slow")
    if fault == "gone":
        index.stop()
    releases = Catalogue()
    assert releases.select("latest") == [NEWEST_KNOWN]
    (note,) = releases.notes
    assert "may be missing" in note


def test_a_version_that_cannot_be_looked_up_is_not_called_unknown(index, publish):
    publish("9.0.0")
    with pytest.raises(UsageError, match=r"no release 9\.5"):
        Catalogue().select("9.5")
    index.down = True
    with pytest.raises(WorkError, match="503"):
        Catalogue().select("9.5")


def test_newest_passes_over_yanked_releases_and_candidates(publish):
    publish("9.0.0", "9.1.0rc1")
    publish("9.0.1", "9.1.0rc2", yanked=True)
    assert Catalogue().newest().version == "9.0.0"
    assert Catalogue().newest(pre=True).version == "9.1.0rc1"


def test_newest_never_falls_back(index, publish):
    with pytest.raises(WorkError, match="offers no release"):
        Catalogue().newest()
    publish("9.0.0")
    releases = Catalogue()
    releases.newest()
    index.down = True
    with pytest.raises(WorkError, match="503"):
        releases.newest()


def test_a_mirror_without_upload_times_keeps_the_known_day(index, publish):
    publish("1.5.2")
    index.upload_times = False
    assert Catalogue().newest().day == "2024-09-11"


def test_another_index_can_supply_the_candidate(index, tmp_path):
    with Index() as nightly:
        nightly.add(make_wheel(tmp_path, "scikit-learn", "9.0.dev0"))
        with pytest.raises(WorkError, match="add --pre"):
            Catalogue().newest(index=nightly.url)
        candidate = Catalogue().newest(pre=True, index=nightly.url)
    assert (candidate.version, candidate.published) == ("9.0.dev0", False)
    assert index.requests == []


def test_a_damaged_memory_of_the_index_is_replaced(publish):
    publish("9.0.0")
    Catalogue().select("latest")
    (file,) = (cache_root() / "index").glob("*.json")
    file.write_text('{"format": 1, "releases": {"9.')
    assert Catalogue().select("latest")[0].version == "9.0.0"


def test_credentials_are_used_and_never_shown(index, publish, monkeypatch):
    publish("9.0.0")
    index.credentials = ("ada", "s3cr/et@word")
    index.configure(monkeypatch)
    url = index.url
    assert "s3cr" not in repr(Catalogue().newest(index=url))
    Catalogue().newest()
    assert not any(b"s3cr" in file.read_bytes() for file in cache_root().rglob("*.*"))
    index.credentials = ("ada", "changed")
    with pytest.raises(WorkError, match=r"401.*credentials") as refused:
        Catalogue().newest()
    index.stop()
    with pytest.raises(WorkError, match="connection failed") as gone:
        Catalogue().newest(index=url)
    assert "s3cr" not in f"{refused.value}{gone.value}"
