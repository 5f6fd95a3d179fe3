"""One pass over many tests on one release: a single pytest session, unless a test ends it."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from harness.library.scenarios import file_of, with_options
from harness.library.support import ABSENT
from harness.probe.entries.suite.naming import covers
from harness.project.needs.known import BACKPORTS, STANDARD_LIBRARY
from harness.records import Run
from harness.running import Intervention, Outcome, Runner, Scenario
from harness.running.stops import stops_of_test
from harness.stacks import Stack

_USAGE_ERROR = 4  # pytest's exit code
_NO_TESTS = 5
_LAST_WORDS = 600
_ADVICE = "The tests import `{}`, which is not installed. Name its package with `--with`."


@dataclass
class Pass:
    whole: Outcome  # of the last session
    tests: dict[str, Outcome] = field(default_factory=dict)
    groups: dict[str, Outcome] = field(default_factory=dict)  # that failed or were skipped as one
    refusal: str = ""  # why pytest itself did not do the work
    is_misuse: bool = False

    def outcome_of(self, name: str) -> Outcome:
        if name in self.tests:
            return self.tests[name]
        if group := max((g for g in self.groups if covers(g, name)), key=len, default=None):
            return self.groups[group]
        if self.whole.run.status == "unavailable":
            return self.whole
        if self.refusal:
            return self.outcome({"status": "unavailable", "reason": self.refusal})
        return self.outcome({"status": "skipped", "reason": ABSENT})

    def outcome(self, record: dict[str, Any], seconds: float = 0.0, name: str = "") -> Outcome:
        at = self.whole.run
        known = {"release": at.release, "python": at.python}
        run = msgspec.convert(record | known, Run)
        run.packages, run.secrets, run.reading = at.packages, at.secrets, at.reading
        run.stopped = stops_of_test(at.stopped, name)
        if run.error and run.error.missing_module in (*STANDARD_LIBRARY, *BACKPORTS):
            run.error.missing_module = None  # no package would bring it
        elif run.error and run.error.missing_module:
            run.reason = _ADVICE.format(run.error.missing_module)
        elif run.error and run.error.is_unreadable_code and not run.calls:
            run.status = "skipped"
            run.reason = f"Python {at.python} cannot read {run.error.place}: {run.error.message}"
        return Outcome(run, seconds, environment_key=self.whole.environment_key)


def run_pass(runner: Runner, scenario: Scenario, stack: Stack, repeat: int = 0) -> Pass:
    """After a crash or a hang, a new session takes over the tests that are left."""
    log = runner.scratch / f"{uuid.uuid4().hex}.log"
    scenario = replace(with_options(scenario, log=str(log)), heartbeat=log)
    done: Pass | None = None
    while True:
        whole = runner.run_on(scenario, stack, Intervention(repeat=repeat))
        done = replace(done, whole=whole) if done else Pass(whole)
        if whole.run.status == "unavailable":
            return done
        before = len(done.tests) + len(done.groups)
        collected = _take_in(done, log)
        for outcome in (*done.tests.values(), *done.groups.values()):
            runner.tell(scenario, outcome, runner.environment_of(whole))
        is_stuck = len(done.tests) + len(done.groups) == before
        if done.refusal or is_stuck or (collected is not None and done.tests.keys() >= collected):
            return done
        ended = [
            g for g, found in done.groups.items() if found.run.status in ("crashed", "timeout")
        ]
        paths = [path for path in scenario.options["paths"] if file_of(path) not in ended]
        if not paths or "." in done.groups:
            return done
        skip = sorted({*scenario.options["skip"], *done.tests})
        scenario = with_options(scenario, skip=skip, ignore=ended, paths=paths)


def _take_in(done: Pass, log: Path) -> set[str] | None:
    """Add a session's outcomes. Returns the tests that it meant to run, if it got that far."""
    collected, file, running, code = None, ".", None, None
    for event in _events(log):
        match event:
            case {"test": name, "record": record, "seconds": seconds}:
                done.tests[name], running = done.outcome(record, seconds, name), None
            case {"group": name, "record": record}:
                done.groups[name] = done.outcome(record)
            case {"collecting": name}:
                file = "." if name.startswith("..") else name
            case {"collected": names}:
                collected = set(names)
            case {"started": name}:
                running = name
            case {"ended": number}:
                code = number
    whole = done.whole.run
    if code is None and whole.error is None:
        status = "timeout" if whole.status == "timeout" else "crashed"
        ending = done.outcome({"status": status, "reason": whole.reason or "crashed"})
        if running is not None:
            done.tests[running] = ending
        elif collected is None:
            done.groups[file] = ending
    elif (code is None or code > 1) and code != _NO_TESTS and not (done.groups or done.tests):
        said = whole.error.message if whole.error else whole.output
        done.refusal = f"pytest did not run the tests: {str(said).strip()[-_LAST_WORDS:]}"
        done.is_misuse = code == _USAGE_ERROR
    return collected


def _events(log: Path) -> Iterator[dict[str, Any]]:
    if log.exists():
        with log.open("rb") as lines:
            yield from (msgspec.json.decode(line) for line in lines if line.endswith(b"\n"))
        log.unlink()
