"""A suite's outcomes on any release, from as few pytest sessions as will do."""

import math
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from harness.errors import UnavailableError
from harness.library.passes import Pass, run_pass
from harness.library.scenarios import file_of, with_options
from harness.probe.entries.suite.naming import covers
from harness.running import Outcome, Runner, Scenario
from harness.stacks import Stack

_FAILED = ("error", "crashed")
_PLAIN_ONLY = "It failed with capture and not without, so only plain pytest's outcome is compared."
_LEAST_SECONDS = 120  # that any test gets
_SLOWDOWN = 10  # how many times the baseline's slowest step it gets beyond that


class Suite:
    """Thread-safe. A repeat, or a release in between, runs a test together with its file."""

    def __init__(self, scenario: Scenario, runner: Runner) -> None:
        self.scenario = scenario
        self.code_on: dict[
            Stack, Scenario
        ] = {}  # the suite as a stack has it, if that is other code
        self.runner = runner
        self.table: dict[Stack, Pass] = {}
        self.baseline: Stack | None = None  # if set, its times tell when a test hangs elsewhere
        self.aliases: dict[str, list[str]] = {}  # the ids that other stacks' pytests give a test
        self._files: dict[tuple[Stack, int, str], Pass] = {}
        self._locks: dict[object, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def run_whole(self, stack: Stack) -> Pass:
        if stack not in self.table:
            self.table[stack] = self._confirmed(self.scenario_on(stack), stack, 0)
        return self.table[stack]

    def scenario_on(self, stack: Stack) -> Scenario:
        if stack not in self.code_on:
            return self.scenario
        return replace(self.code_on[stack], needs_on=self.scenario.needs_on)

    def with_code_on(self, stack: Stack, code: Scenario) -> "Suite":
        """Return the suite with other code on one stack. The runs on the others still count."""
        suite = Suite(self.scenario, self.runner)
        suite.code_on, suite.aliases = self.code_on | {stack: code}, self.aliases
        suite.baseline = self.baseline
        suite.table = {other: found for other, found in self.table.items() if other != stack}
        suite._files = {key: found for key, found in self._files.items() if key[0] != stack}
        return suite

    def names(self, stacks: Sequence[Stack]) -> list[str]:
        """Return every test of any release, and every file or folder that never showed its own."""
        passes = [self.table[stack] for stack in reversed(stacks)]
        self.aliases.clear()
        for earlier in () if self.code_on else passes[1:]:  # other code may have other cases
            for known, other in _renamed(passes[0], earlier):
                self.aliases.setdefault(known, []).append(other)
        others = {other for known in self.aliases.values() for other in known}
        names = dict.fromkeys(n for found in passes for n in found.tests if n not in others)
        for group in sorted({g for found in passes for g in found.groups}, key=len, reverse=True):
            if not any(covers(group, name) for name in names):
                names[group] = None
        return sorted(names, key=file_of)

    def outcome(self, name: str, stack: Stack, repeat: int = 0) -> Outcome:
        if not repeat and stack in self.table:
            return self._outcome_in(self.table[stack], name)
        file = file_of(name)
        key = (stack, repeat, file)
        with self._lock:
            lock = self._locks[key]
        with lock:
            if key not in self._files:
                whole = self.scenario_on(stack)
                named = [path for path in whole.options["paths"] if covers(file, path)]
                scenario = with_options(whole, paths=named or [file])
                self._files[key] = self._confirmed(scenario, stack, repeat)
        return self._outcome_in(self._files[key], name)

    def _outcome_in(self, found: Pass, name: str) -> Outcome:
        """A test may go by any of its names."""
        same = next(
            ([n, *others] for n, others in self.aliases.items() if name in (n, *others)), ()
        )
        return found.outcome_of(next((each for each in same if each in found.tests), name))

    def _confirmed(self, scenario: Scenario, stack: Stack, repeat: int) -> Pass:
        """A failure stands only if plain pytest has it too: the failed tests alone, or else all."""
        if stack != self.baseline:
            scenario = replace(scenario, shorter_limit=self._limit_for_a_test)
        found = run_pass(self.runner, scenario, stack, repeat)
        self._keep_python(stack, found)
        failed = _failed(found, [*found.tests, *found.groups])
        if repeat:  # what plain pytest said of the first run's failures still holds
            firsts = {name: self.outcome(name, stack) for name in failed}
            overruled = {
                n: first for n, first in firsts.items() if _PLAIN_ONLY in first.run.omitted
            }
            found.tests |= overruled
            failed = [
                n for n in failed if n not in overruled and firsts[n].run.status not in _FAILED
            ]
        if not failed:
            return found
        plain = replace(scenario, entry="suite.plain", needs_on=self.scenario.needs_on)
        files = sorted({file_of(name) for name in failed})
        paths = files if all(file.endswith(".py") for file in files) else plain.options["paths"]
        alone = run_pass(self.runner, with_options(plain, only=failed, paths=paths), stack)
        if _failed(alone, failed) != failed:
            hanging = [n for n, outcome in found.tests.items() if outcome.run.status == "timeout"]
            everything = run_pass(self.runner, with_options(plain, skip=hanging), stack)
            _overrule(found, everything, failed)
        return found

    def _limit_for_a_test(self) -> float:
        """Return the seconds after which a test is taken to hang, once the baseline has run."""
        found = self.table.get(self.baseline) if self.baseline else None
        if found is None or not any(test.run.status == "ok" for test in found.tests.values()):
            return math.inf
        seconds = [test.seconds for test in found.tests.values()]
        collecting = found.whole.seconds - sum(seconds)
        return round(_LEAST_SECONDS + _SLOWDOWN * max(collecting, *seconds))

    def _keep_python(self, stack: Stack, found: Pass) -> None:
        """Where one file needed a newer Python, all ran on it, and so must every later run."""
        release, python = stack.release, found.whole.run.python
        needs = self.scenario.needs_on.get(release.version, self.scenario.needs)
        try:
            usual = python and self.runner.environments.get(release, stack.needs(needs)).python
        except UnavailableError:
            return  # it ran without the stack's upper bounds
        if python != usual:
            with self._lock:
                newer = {release.version: replace(needs, python=python)}
                self.scenario = replace(self.scenario, needs_on={**self.scenario.needs_on, **newer})


def _renamed(first: Pass, second: Pass) -> Iterator[tuple[str, str]]:
    """Yield the two ids of each case that two versions of pytest spell in different ways.

    They are the cases at the same position, in a function that has as many on both sides.
    """
    cases: dict[str, tuple[list[str], list[str]]] = {}
    for side, found in enumerate((first, second)):
        for name in found.tests:
            cases.setdefault(name.partition("[")[0], ([], []))[side].append(name)
    for ones, others in cases.values():
        for one, other in zip(ones, others, strict=True) if len(ones) == len(others) else ():
            if one not in second.tests and other not in first.tests:
                yield one, other


def _failed(found: Pass, names: Iterable[str]) -> list[str]:
    runs = ((name, found.outcome_of(name).run) for name in names)
    return [name for name, run in runs if run.status in _FAILED and run.ran]


def _overrule(found: Pass, plain: Pass, failed: Sequence[str]) -> None:
    for name in set(failed).difference(_failed(plain, failed)):
        inside = [test for test in plain.tests if covers(name, test)]
        if inside:
            found.groups.pop(name, None)
        for test in inside:
            found.tests[test] = plain.tests[test]
            found.tests[test].run.omitted = [_PLAIN_ONLY]
