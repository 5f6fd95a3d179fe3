"""A pytest plugin that picks the job's tests and tells what became of each."""

import contextlib
import json
import os
import sys
import time
import zlib
from importlib.machinery import PathFinder
from typing import Any, Dict, Generator, List, Sequence, cast

import pytest

from . import naming, settings

Record = Dict[str, Any]
Wrapper = Generator[None, Any, None]

# pytest's own exceptions around the one that an import raised.
_WRAPPERS = ("CollectError", "ConftestImportFailure")


class SuitePlugin:
    def __init__(self, job: Dict[str, Any]) -> None:
        self.job = job
        self.options = job["options"]
        self.root = job["root"]
        self.names: Dict[Any, str] = {}
        self.records: Dict[str, Record] = {}  # of groups, and of tests if there is no log
        self._ending: Record = {}
        self._capture: Any = None  # the plugin that records calls, if they are wanted
        self._pid = os.getpid()
        self._log = open(self.options["log"] or os.devnull, "wb")  # noqa: SIM115

    def run(self, capture: Any = None) -> None:
        options, self._capture = self.options, capture
        prefer_sources(self.root, options["sources"], options["packages"])
        arguments = [
            *settings.ARGUMENTS,
            "--confcutdir=" + self.root,
            *("--ignore=" + os.path.join(self.root, file) for file in options["ignore"]),
            *options["settings"],
            *self.job["arguments"],
            *(os.path.normpath(os.path.join(self.root, path)) for path in options["paths"]),
        ]
        sys.argv = ["pytest", *arguments]
        with contextlib.redirect_stderr(sys.stdout):  # where a usage error goes
            code = pytest.main(arguments, plugins=[settings, self, *filter(None, [capture])])
        self.tell(ended=int(code))

    def tell(self, **event: Any) -> None:
        if os.getpid() == self._pid:  # a test may have forked
            text = json.dumps(event, allow_nan=False, ensure_ascii=False)
            self._log.write(text.encode("utf-8", "replace") + b"\n")
            self._log.flush()

    # Collection.

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Wrapper:
        outcome = yield
        if outcome.excinfo is not None:
            self._note_group(".", self._failed(outcome.excinfo[1]))

    def pytest_collectstart(self, collector: Any) -> None:
        self.tell(collecting=naming.file_of(collector, self.root))

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if not isinstance(node, pytest.Item):
            self._note_group(naming.node_name(node, self.root), self._failed(call.excinfo.value))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        outcome = yield
        if outcome.excinfo is None and outcome.get_result().skipped:
            self._note_group(naming.node_name(collector, self.root), _skipped(outcome.get_result()))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: List[Any]) -> Wrapper:
        self.names = naming.name_tests(items, self.root)  # before `-k` shifts any numbering
        yield
        added = [item for item in items if item not in self.names]
        self.names.update(naming.name_tests(added, self.root))
        only = self.options["only"]
        wanted = set(self.names.values() if only is None else only) - set(self.options["skip"])
        wanted = {name for name in wanted if self._is_in_shard(name)}
        items[:] = [item for item in items if self.names[item] in wanted]
        self.tell(collected=[self.names[item] for item in items])

    def _is_in_shard(self, name: str) -> bool:
        """Shards take whole files, by a rule that needs no list of them."""
        buckets = self.options["buckets"]
        return bool(buckets[zlib.crc32(name.partition("::")[0].encode()) % len(buckets)])

    def _note_group(self, name: str, record: Record) -> None:
        name = "." if name.startswith("..") else name
        if ".py" in name and not self._is_in_shard(name):
            return
        self.records[name] = self._with_calls(name, record) if ".py" in name else record
        self.tell(group=name, record=self.records[name])

    def _with_calls(self, name: str, ending: Record) -> Record:
        calls = self._capture.gather(name.partition("::")[0]) if self._capture else {}
        return dict(calls, **ending)

    def _failed(self, error: BaseException) -> Record:
        while type(error).__name__ in _WRAPPERS and (error.__cause__ or error.__context__):
            error = error.__cause__ or error.__context__ or error
        error = _without_doctest(error)
        bare = {"type": type(error).__name__, "message": str(error)[:2000]}
        described = self._capture.describe(error) if self._capture else None
        return {"status": "error", "error": described or bare}

    # Tests.

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        name, began = self.names[item], time.perf_counter()
        self.tell(started=name)
        self._ending = {"status": "ok", "error": None}
        outcome = yield
        if outcome.excinfo is not None:  # `pytest.exit`, say, which ends the session
            self._ending = self._failed(outcome.excinfo[1])
        record = self._with_calls(name, self._ending)
        self.tell(test=name, record=record, seconds=time.perf_counter() - began)
        if not self.options["log"]:
            self.records[name] = record

    # Outermost, so that it sees the report after `xfail` has had its say.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        outcome = yield
        if outcome.excinfo is not None or self._ending["status"] == "error":
            return
        report = outcome.get_result()
        if report.failed:
            # A strict `xfail` that passes fails with no exception.
            error = call.excinfo.value if call.excinfo else RuntimeError(str(report.longrepr))
            self._ending = self._failed(error)
        elif report.skipped:
            self._ending = _skipped(report)


def _without_doctest(error: BaseException) -> BaseException:
    """doctest's own exceptions say only which docstring it was."""
    if type(error).__name__ == "MultipleDoctestFailures":
        error = vars(error)["failures"][0]
    if type(error).__module__ != "doctest":
        return error
    found = vars(error)
    if "exc_info" in found:
        return cast(BaseException, found["exc_info"][1])
    source, wanted = found["example"].source.strip(), found["example"].want.strip()
    return AssertionError(f"{source} gave {found['got'].strip()}, not {wanted}")


def _skipped(report: Any) -> Record:
    if hasattr(report, "wasxfail"):
        reason = "expected to fail: " + report.wasxfail
    else:
        said = report.longrepr[-1] if isinstance(report.longrepr, tuple) else report.longrepr
        reason = "skipped: " + str(said).replace("Skipped: ", "", 1)
    return {"status": "skipped", "error": None, "reason": reason.rstrip(": ")[:500]}


def prefer_sources(root: str, sources: Sequence[str], packages: Sequence[str]) -> None:
    sys.meta_path.append(_BuiltParts(list(sys.path), packages))
    sys.path[:0] = [os.path.normpath(os.path.join(root, folder)) for folder in sources]


class _BuiltParts:
    """Finds what only the installed wheel has: compiled modules, a generated `_version.py`."""

    def __init__(self, installed: Sequence[str], packages: Sequence[str]) -> None:
        self._installed = installed
        self._packages = packages

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        parents = name.split(".")[:-1]
        if not parents or parents[0] not in self._packages:
            return None
        return PathFinder.find_spec(name, [os.path.join(at, *parents) for at in self._installed])
