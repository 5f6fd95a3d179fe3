"""Run tests with capture. With no log, the job is one test, and its record is the job's."""

from typing import Any, Dict, List, Optional

import pytest

from ...observing.capture import failures
from ...observing.capture.recorder import Recorder
from ...observing.steady.askers import Askers
from ...observing.steady.entropy import Entropy
from ..script import run_earlier
from . import generators, naming
from .recording import Part, Recordings
from .session import Record, SuitePlugin, Wrapper

_ABSENT = {"status": "skipped", "error": None, "reason": "pytest did not run it"}


def run(job: Dict[str, Any], recorder: Recorder) -> None:
    run_earlier(job)
    session = SuitePlugin(job)
    entropy = Entropy(Askers(recorder, job["has_effects"]), "", job["reseed"])
    entropy.seed_generators()
    capture = Capture(job["root"], Recordings(job, recorder), entropy)
    session.run(capture)
    record: Record = {"values": {}, "about": {}, "regions": []}
    if job["options"]["log"] is None:
        names, records = job["options"]["only"], session.records
        found = (records[group] for group in records for n in names if naming.covers(group, n))
        record.update(next(found, _ABSENT))
    else:
        # The runner answers a syntax error by trying a newer Python.
        errors = (found["error"] for found in session.records.values() if found["error"])
        record["error"] = next((e for e in errors if e["type"] == "SyntaxError"), None)
    job["record"] = record


class Capture:
    """A pytest plugin that gives each test the calls of its imports, its fixtures and itself."""

    def __init__(self, root: str, recordings: Recordings, entropy: Entropy) -> None:
        self._root = root
        self._entropy = entropy
        self._recordings = recordings
        self._conftest = recordings.current
        self._test = recordings.part("")
        self._imports: Dict[str, Part] = {}
        self._fixtures: Dict[Any, Part] = {}  # those shared between tests, in order of set-up
        self._used: List[Part] = []
        self._untouched = generators.seed()
        self._before_imports: Optional[generators.State] = None
        self._after_import: Dict[str, generators.State] = {}
        self._file = ""
        self._own_stream = False  # whether the file's tests go on from their own seed

    def describe(self, error: BaseException) -> Optional[Record]:
        recorders = [p.recorder for p in (self._recordings.current, *self._parts(self._file))]
        recorder = next((r for r in recorders if r.call_that_raised(error)), recorders[0])
        if not isinstance(error, SyntaxError):
            _drop_pytests_frames(error, recorder)
        return failures.describe(error, recorder)

    def gather(self, file: str) -> Record:
        return self._recordings.join(self._parts(file))

    def _parts(self, file: str) -> List[Part]:
        imported = [self._imports[file]] if file in self._imports else []
        return [self._conftest, *imported, *self._used, self._test]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        file = self._file = naming.file_of(collector, self._root)
        if not file.endswith(".py") or file.endswith("__init__.py"):
            yield
            return
        self._before_imports = self._before_imports or generators.state()
        generators.restore(self._after_import.get(file, self._before_imports))
        if file not in self._imports:
            self._imports[file] = self._recordings.part("import")
        with self._recordings.into(self._imports[file]), self._entropy.apart(file):
            yield
        self._after_import[file] = generators.state()

    def pytest_collection_finish(self) -> None:
        self._file = ""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        """Each file finds the generators as `pytest FILE` would leave them."""
        file = naming.file_of(item, self._root)
        if file != self._file or not self._own_stream:
            start = self._after_import.get(file, self._untouched)
            generators.restore(start)
            self._file, self._own_stream = file, start != self._untouched
        self._test, self._used = self._recordings.part(""), []
        # Without the id of its case, which may be spelled another way on each release.
        with self._recordings.into(self._test), self._entropy.apart(item.name.partition("[")[0]):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        if fixturedef.scope == "function":
            yield
            return
        # The fixtures that stand for `setUpClass` and the like go by other names in each pytest.
        is_named = not fixturedef.argname.startswith(("_", "xunit_", "unittest_"))
        name = fixturedef.argname if is_named else fixturedef.scope
        part = self._recordings.part(name)
        self._fixtures.pop(fixturedef, None)
        self._fixtures[fixturedef] = part
        before = generators.state()
        with self._recordings.into(part), self._entropy.apart(name):
            yield
        self._own_stream = self._own_stream or generators.state() != before

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        if call.when != "teardown":
            used = getattr(getattr(item, "_request", None), "_fixture_defs", {}).values()
            self._used = [part for fixture, part in self._fixtures.items() if fixture in used]


def _drop_pytests_frames(error: BaseException, recorder: Recorder) -> None:
    entry = error.__traceback__
    while entry is not None and not recorder.places.is_users(entry.tb_frame):
        entry = entry.tb_next
    error.__traceback__ = entry or error.__traceback__
