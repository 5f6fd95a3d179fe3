"""Carry out one job: in a scratch view, on a worker, within the limits of time and memory."""

import contextlib
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.environments import Environment, Needs
from harness.project import Views, encode_text
from harness.project.views.slot import remove
from harness.records import Status
from harness.running import jobs, outcomes, stops
from harness.running.containment import Containment
from harness.running.other_pythons import OtherPythons
from harness.running.permissions import Permissions
from harness.running.scenario import Outcome, Scenario
from harness.running.slots import Slots
from harness.running.tapes import Tapes, noting_use
from harness.running.workers import Job, Worker, Workers

OUT_OF_MEMORY = "ran out of memory"
_KILLED = -9
_WITHOUT_THE_USERS_CODE = ("describe", "replay", "model_answers", "model_survey")
_WATCH_SECONDS = 0.1


class Executor:
    def __init__(
        self, scratch: Path, job_count: int, exclude: Sequence[str], permissions: Permissions
    ) -> None:
        self._permissions = permissions
        self._containment = Containment(scratch, permissions)
        self.workers = Workers(scratch, job_count)
        self._scratch = scratch
        self._exclude = exclude
        self._slots = Slots(job_count)
        self._job_count = job_count
        self._lock = threading.Lock()
        self._views: dict[Path, Views] = {}
        self._expected: dict[tuple[Path, str], Scenario] = {}
        self._tapes = Tapes(scratch)
        self._shared: dict[Needs, dict[str, None]] = defaultdict(dict)

    def expect(self, scenarios: Iterable[Scenario]) -> None:
        """Let these scenarios share one import of everything that any of them needs."""
        for scenario in scenarios:
            self._expected[scenario.root, scenario.path] = scenario
            if scenario.preload.shared:
                self._shared[scenario.needs].update(dict.fromkeys(scenario.preload.modules))

    @property
    def releases_at_once(self) -> int:
        """How many releases can keep a worker for each kind of expected scenario."""
        kinds = {(s.needs, s.preload.shared or s.preload.modules) for s in self._expected.values()}
        return max(self._job_count, self.workers.limit // max(1, len(kinds)))

    def refresh(self) -> bool:
        """Take in edits to the expected scenarios' projects. Returns whether there were any."""
        views = {self._views_of(scenario) for scenario in self._expected.values()}
        self._tapes.forget()
        is_edited = sum(each.refresh() for each in views) > 0
        if is_edited:
            self._containment.forget_senders()
        return is_edited

    def execute(
        self,
        scenario: Scenario,
        environment: Environment,
        job: dict[str, Any],
        arrays: Path,
        limit: float,
    ) -> Outcome:
        views = self._views_of(scenario)
        overlay: dict[str, bytes | None] = dict.fromkeys(scenario.absent)
        overlay |= {
            path: _encoded(scenario.root / path, text) for path, text in scenario.edits.items()
        }
        overlay |= {path: source.read_bytes() for path, source in scenario.copies.items()}
        shared = self._shared.get(scenario.needs) if scenario.preload.shared else None
        modules = tuple(shared or scenario.preload.modules)
        alone = self._job_count == 1
        tape = self._tapes.of(scenario)
        has_effects = self._permissions.writes or self._permissions.network
        fits = self._scratch / "fits" / environment.key
        fits.mkdir(parents=True, exist_ok=True)
        job = job | {"tape": str(tape), "has_effects": has_effects, "fits": str(fits)}
        while True:
            if scenario.entry not in _WITHOUT_THE_USERS_CODE:
                is_suite = scenario.entry.startswith("suite")  # any session may run any test
                self._permissions.count_run((scenario.root, is_suite or scenario.identity))
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            with (
                self._slots.take(alone),
                views.lease(overlay) as view,
                self.workers.lease(environment, modules, shared=bool(shared)) as worker,
                self._containment.of(job, folder, view, environment, arrays) as whole,
            ):
                jobs.write_job(whole, folder, view.path, arrays)
                started = worker.start(folder)
                began = time.monotonic()
                others = OtherPythons(folder)
                stopped = self._supervise(worker, started, limit, scenario, others)
                code, seconds = started.ended.result(), time.monotonic() - began
            outcome = outcomes.read_outcome(folder, view.path, environment, code, seconds)
            if stopped:
                run = outcomes.without_record(environment, *stopped)
                run.output = outcome.run.output
                outcome = replace(outcome, run=run)
            outcome.run.unseen = list(dict.fromkeys([*outcome.run.unseen, *others.gaps()]))
            stops.add_journal(outcome.run, folder / "state", view, scenario.path, self._permissions)
            with contextlib.suppress(OSError):
                remove(str(folder))
            lacked_memory = code == _KILLED and outcome.run.status == "crashed"
            lacked_time = outcome.run.status == "timeout" and not scenario.heartbeat
            if not alone and (lacked_memory or (lacked_time and started.had_company)):
                alone = True  # its neighbours may have been to blame
            elif not view.spoiled:
                return noting_use(outcome, tape)

    def _supervise(
        self, worker: Worker, job: Job, limit: float, scenario: Scenario, others: OtherPythons
    ) -> tuple[Status, str] | None:
        """Wait for the job. If it had to be stopped, returns its status and the reason."""
        stopped: tuple[Status, str] | None = None
        heartbeat, beat_at, beats = scenario.heartbeat, time.monotonic(), 0
        with self._slots.counting(job):
            while not wait([job.ended], _WATCH_SECONDS).done:
                others.look(job.pid)
                with contextlib.suppress(OSError):
                    if heartbeat and (size := heartbeat.stat().st_size) != beats:
                        beat_at, beats = time.monotonic(), size
                limit = min(limit, scenario.shorter_limit())
                if time.monotonic() - beat_at > limit:
                    stopped = "timeout", f"did not finish in {limit:g} s (see --timeout)"
                elif self._slots.should_give_way(job):
                    stopped = "crashed", OUT_OF_MEMORY
                if stopped:
                    worker.kill(job)
        return stopped

    def _views_of(self, scenario: Scenario) -> Views:
        root = scenario.root
        with self._lock:
            if root not in self._views:
                # In a cluttered folder, the view takes what the code and its arguments name.
                known = [scenario, *(s for s in self._expected.values() if s.root == root)]
                files = {root / s.path for s in known if s.entry == "script"}
                files.update(root / file for s in known for file in s.files)
                scripts = sorted(file for file in files if file.is_file())
                named = [word for s in known for word in (s.path, *s.arguments)]
                named += [word for s in known for word in s.options.get("words", ())]
                self._views[root] = Views(
                    root, self._scratch, self._exclude, scripts=scripts, arguments=named
                )
            return self._views[root]


def _encoded(path: Path, text: str) -> bytes:
    return encode_text(path, text) if path.exists() else text.encode()
