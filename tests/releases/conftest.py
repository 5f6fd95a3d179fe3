import pytest

from tests.support.index import Index, make_wheel


@pytest.fixture
def index(monkeypatch, tmp_path):
    """An empty cache, and an index that the test fills."""
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))
    with Index() as index:
        index.configure(monkeypatch)
        yield index


@pytest.fixture
def publish(index, tmp_path):
    def publish(*versions, **options):
        for version in versions:
            index.add(make_wheel(tmp_path, "scikit-learn", version), **options)

    return publish
