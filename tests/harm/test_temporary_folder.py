"""A run's temporary folder has a short name, however long the path to the cache is."""

import os

import pytest

from harness.running import containment


@pytest.mark.skipif(os.name == "nt", reason="Windows has no sockets in folders")
def test_the_short_name_can_be_opened_without_following_a_link(tmp_path):
    folder = tmp_path / ("long" * 20) / "tmp"
    folder.mkdir(parents=True)
    with containment._with_short_name(folder) as short:
        os.close(os.open(short, os.O_DIRECTORY | os.O_NOFOLLOW))
        assert short.samefile(folder) and len(str(short)) < 40
    assert folder.is_dir() and not short.exists()
