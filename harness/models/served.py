"""Saved models under `check --base`: each side loads its own file, with its own code and pins.

The questions are settled where the revision's model was saved. From there on a model is a scenario
like any other, so the gate compares it, explains it and lets it be accepted in the usual way.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from harness.compare import Comparer, describe_failure
from harness.errors import HarnessError, UsageError, WorkError
from harness.explain.budget import Budget
from harness.explain.lab import Lab
from harness.explain.packages.sides import Sides
from harness.gate.accepted import Accepted
from harness.gate.base import Base
from harness.gate.replaced import blame_replacement
from harness.gate.scenario_check import ScenarioCheck
from harness.models import pointers, summary
from harness.models.causes import find_causes
from harness.models.locating import Located
from harness.models.opening import Handling, Home, NoModelError, open_model
from harness.models.original import find_reference, scenario_for
from harness.models.reference import Reference
from harness.models.revision import RevisionModels, Shipped, is_replaced
from harness.models.subject import names_of
from harness.models.timeline import needs_on
from harness.models.verdicts import for_answers
from harness.probe.models.rows import main_questions
from harness.records import Change, Comparison, Document, ScenarioResult
from harness.running import Intervention, Outcome, Runner, Scenario
from harness.running.runner import labelled
from harness.stacks import Axis, Stack
from harness.study.code import digest
from harness.study.session import Session
from harness.study.subject import Subject
from harness.text import listing
from harness.timeline import Timeline


@dataclass
class _Served:
    shipped: Shipped
    reference: Reference  # of the revision's file, or of today's if that replaces none
    then: Scenario
    now: Scenario
    own_reference: Reference  # of today's file
    is_replaced: bool


class _Timeline(Timeline):
    """Where the old side serves nothing, the answers of where the file was saved stand in."""

    def __init__(self, served: _Served, runner: Runner, comparer: Comparer, axis: Axis) -> None:
        old, new = axis.asked[0], axis.asked[-1]
        now = replace(served.now, needs=needs_on(runner, served.own_reference, served.now, new))
        then = replace(served.then, needs=needs_on(runner, served.reference, served.then, old))
        super().__init__(now, runner, comparer, axis, {} if old == new else {old: then})
        self.served = served
        self.has_stand_in = False

    def run_both(self) -> None:
        old, new = self.axis.asked[0], self.axis.asked[-1]
        if old != new and self.served.shipped.old is None:
            self.has_stand_in = True
        self.runner.map(self.run, self.axis.asked)
        if self.run(old).ran and self.run(old).status != "ok" and self.run(new).status == "ok":
            self.has_stand_in = True
            del self.outcomes[old]
            self.run(old)

    def fetch(self, stack: Stack, repeat: int = 0) -> Outcome:
        if not (self.has_stand_in and stack == self.axis.asked[0]):
            return super().fetch(stack, repeat)
        reference, again = self.served.reference, Intervention(repeat=repeat)
        saved_with = replace(self.served.then, needs=reference.scenario.needs)
        return labelled(self.runner.run(saved_with, reference.release, again), stack)


class _ModelCheck(ScenarioCheck):
    def fingerprint(self) -> str:
        """Another file is like edited code: its change has to be the accepted one."""
        assert isinstance(self.timeline, _Timeline)
        file = pointers.follow(self.timeline.served.shipped.new.path)
        return digest(super().fingerprint(), pointers.digest_of(file, "sha256"))


class ServedModels(Subject):
    command = "check"

    def __init__(
        self,
        session: Session,
        base: Base,
        models: RevisionModels,
        handling: Handling,
        known: Accepted,
        taken: Collection[str],
    ) -> None:
        super().__init__(session)
        self.checks: dict[str, ScenarioCheck] = {}
        self._base, self._models, self._known = base, models, known
        self._handling = replace(handling, is_data_optional=len(models.shipped) > 1)
        self._names = names_of([each.new for each in models.shipped], taken)
        self._gaps: dict[str, str] = {}  # of those that have no timeline

    def run_table(self, axis: Axis) -> list[Timeline]:
        def timeline_of(shipped: Shipped) -> _Timeline | None:
            name = self._names[shipped.new]
            try:
                if shipped.problem:
                    self._gaps[name] = shipped.problem
                    return None
                served = self._serve(shipped, name)
                timeline = _Timeline(served, self.session.runner, self._comparer(), axis)
            except HarnessError as error:
                if shipped.is_gone:
                    self.session.note(f"{shipped.name} is gone, and never gave answers here.")
                elif shipped.new.is_named or not isinstance(error, NoModelError):
                    self._gaps[name] = f"has no verdict. {self._base.without_copy(str(error))}"
                return None
            timeline.run_both()
            return timeline

        return list(filter(None, self.session.runner.map(timeline_of, self._models.shipped)))

    def why_left_out(self, timeline: Timeline) -> str:
        """A file that was found, is untouched and loads on neither side is not being served."""
        assert isinstance(timeline, _Timeline)
        runs = [timeline.run(stack) for stack in timeline.axis.asked]
        shipped = timeline.served.shipped
        is_idle = shipped.is_gone or not (shipped.new.is_named or timeline.served.is_replaced)
        if is_idle and all(run.ran and run.status == "error" for run in runs):
            return f"cannot run on the baseline: it {describe_failure(runs[0])}"
        return ""

    def compare(self, timeline: Timeline) -> list[Comparison]:
        entries = [e for e in self._known.accepted if e.script == timeline.scenario.identity]
        check = self.checks[timeline.scenario.name] = _ModelCheck(timeline, entries, False)
        return check.compare()

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        assert isinstance(timeline, _Timeline)
        session, served = self.session, timeline.served
        result.changes = [change for _, change in timeline.changes()]
        is_failing = any(each.change and each.accepted is None for each in result.comparisons)
        if not is_failing or timeline.has_stand_in:
            return
        then, now = (timeline.scenario_on(stack) for stack in timeline.axis.asked)
        if served.is_replaced or then.options["definitions"] != now.options["definitions"]:
            file = served.shipped.name if served.is_replaced else now.path
            if blame_replacement(
                session, timeline, result, replace(now, options=then.options), file
            ):
                return

        def by_release(walked: Timeline) -> tuple[list[Change], None]:
            return self._by_release(walked, served.reference), None

        budget, say = session.project.settings.explain_budget, session.progress.status
        Sides(timeline, self._comparer, by_release, budget, say).explain(result)

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        for result, timeline in zip(document.scenarios, timelines, strict=True):
            assert isinstance(timeline, _Timeline)
            reference = timeline.served.reference
            result.command = ["harness", "check", "--base", self._base.revision.name]
            result.notes = reference.notes
            document.notes += self._notes(timeline)
            old, new = timeline.axis.asked[0], timeline.axis.asked[-1]
            is_failing = any(c.change and c.accepted is None for c in result.comparisons)
            if is_failing and old.release != new.release and not timeline.served.is_replaced:
                document.notes.append(summary.ways_on(timeline.served.shipped.new))
            if not result.is_left_out:
                result.changes = self.checks[result.name].mark_accepted(result.changes)
                result.gaps += dict.fromkeys([*reference.gaps, *timeline.served.own_reference.gaps])
                result.gaps += [f"has no verdict on {m}: {w}" for m, w in reference.unasked.items()]
        self._base.tell_of_untested(document)
        document.scenarios += [
            ScenarioResult(name=n, gaps=[g]) for n, g in sorted(self._gaps.items())
        ]
        if unlisted := self._models.unlisted:
            document.notes.append(f"No longer among the saved models: {listing(unlisted, 5)}.")

    def shortfall(self, timelines: Sequence[Timeline]) -> HarnessError | None:
        return WorkError("Not every model was compared.") if self._gaps else None

    def _serve(self, shipped: Shipped, name: str) -> _Served:
        session, base = self.session, self._base
        today = Home(session.project, base.new_pins)
        has_other_file = is_replaced(shipped, self._models)
        reference = self._earlier_reference(shipped, name)
        if reference is None:
            reference = self._reference(shipped.new, today, name)
            now = replace(reference.scenario, needs=reference.needs_elsewhere, model=shipped.name)
            added = replace(shipped, old=None)
            return _Served(added, reference, now, now, reference, has_other_file)
        (asked,) = reference.scenario.options["files"]
        questions, own = asked["models"], reference
        if has_other_file:  # another model has other trees and stages inside, or none
            questions = [
                m | {"methods": main_questions(m["methods"]) or m["methods"]} for m in questions
            ]

        def asking(scenario: Scenario, file: dict[str, object]) -> Scenario:
            files = [file | {"models": questions, "with_data": has_other_file}]
            options = {
                "definitions": scenario.options["definitions"],
                "files": files,
                "strict": True,
            }
            return replace(scenario, entry="model_answers", options=options, model=shipped.name)

        then = asking(replace(reference.scenario, needs=reference.needs_elsewhere), asked)
        if shipped.is_gone:
            now = asking(replace(then, files=()), {"is_gone": True})  # its code may be gone too
            return _Served(shipped, reference, then, now, own, True)
        if has_other_file:
            try:
                own = self._reference(shipped.new, today, name)
            except NoModelError:
                return self._serve(replace(shipped, is_gone=True), name)
        opened = open_model(shipped.new, self._handling, today)
        loading = scenario_for(session, opened, self._handling, name, base.new_pins)
        now = asking(loading, loading.options["file"])
        return _Served(shipped, reference, then, now, own, has_other_file)

    def _earlier_reference(self, shipped: Shipped, name: str) -> Reference | None:
        """Return None if the revision served no such model."""
        if shipped.old is None:
            return None
        base = self._base
        earlier = Home(base.project, base.old_pins, base.with_code_then)
        try:
            return self._reference(shipped.old, earlier, name)
        except UsageError as error:
            if shipped.is_shared or (isinstance(error, NoModelError) and not shipped.is_gone):
                return None  # its classes came later, or the file held something else
            raise

    def _reference(self, located: Located, home: Home, name: str) -> Reference:
        opened = open_model(located, self._handling, home)
        return find_reference(self.session, opened, self._handling, name)

    def _comparer(self) -> Comparer:
        return for_answers(self.session.comparer())

    def _by_release(self, timeline: Timeline, reference: Reference) -> list[Change]:
        session = self.session

        def budget() -> Budget:
            return Budget.for_runs_of(timeline.run_seconds, session.project.settings.explain_budget)

        timeline.narrow(budget())
        found = list(timeline.changes())
        for pair, change in found:
            if change.severity not in ("unstable", "fixed"):
                seconds, say = timeline.run_seconds, session.progress.status
                lab = Lab(timeline.runner, timeline.comparer, budget(), seconds, say)
                old, new = (lab.side(timeline.scenario, timeline.outcomes[s]) for s in pair)
                change.causes = find_causes(lab, pair, old, new, reference.models)
        return [change for _, change in found]

    def _notes(self, timeline: _Timeline) -> list[str]:
        shipped, reference = timeline.served.shipped, timeline.served.reference
        name, revision = shipped.name, self._base.revision.name
        saved = f"its answers on {reference.release}, where it was saved"
        old = timeline.run(timeline.axis.asked[0])
        if shipped.old is None:
            return [f"{name} is not in {revision}, so it was held to {saved}."]
        notes, is_comparable = [], old.status == "ok" and not timeline.served.is_replaced
        if shipped.is_gone:
            notes.append(f"{name} was a model in {revision}, and none takes its place.")
        elif timeline.served.is_replaced:
            notes.append(f"{name} is a new file, and was held to {revision}'s {shipped.old_name}.")
        if timeline.has_stand_in:
            notes.append(f"{revision} cannot use its own {shipped.old_name}, so {saved}, stand in.")
        elif is_comparable and self._comparer().differs(reference.outcome.run, old):
            notes.append(f"In {revision} already, {name} does not give {saved}.")
        return notes
