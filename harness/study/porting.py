"""Find one set of edits for all of a project's scenarios, which may share modules."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from msgspec import structs

from harness.explain.budget import Budget
from harness.explain.editing.diffs import unified_diff
from harness.explain.editing.program import python_files
from harness.explain.explainer import Explainer, unedited
from harness.explain.finding import FoundCause
from harness.explain.lab import Lab, Setup
from harness.explain.moves import Claim, Edit
from harness.explain.porting import Port, Tell, harm
from harness.explain.proof import applied, concluded
from harness.library import SuiteTimeline
from harness.library.scenarios import with_options
from harness.library.timelines import NOT_ALONE, NOT_CHOSEN, Trouble, trouble_of
from harness.records import Cause, Failure
from harness.running import Scenario
from harness.study import unfinished
from harness.study.session import Session
from harness.text import abridged, count, gist
from harness.timeline import Timeline

Troubles = dict[SuiteTimeline, Trouble]

_MOST_IN_VAIN = 3  # tests for which a search may find no edit, before the others are let be


@dataclass
class Ported:
    """What became of one scenario."""

    after: Timeline  # the same two sides, with the edited code on the target
    findings: list[FoundCause] = field(default_factory=list)  # its own, or those of a test like it
    notes: list[str] = field(default_factory=list)
    search: tuple[Lab, Port] | None = None  # None for a test that got no search of its own
    diff: str = ""

    @property
    def mended(self) -> list[Cause]:
        """The causes that the edits undo."""
        baseline = self.after.axis.asked[0].label
        return [structs.replace(f.cause, baseline=baseline) for f in self.findings if f.edits]

    def outcome(self) -> tuple[list[str], dict[str, str]]:
        """Return the target if the edited code has the old results there, or else what it does."""
        old, new = self.after.axis.asked
        comparison = self.after.compare(old, new)
        wrong = comparison.change or "".join(comparison.gaps[:1])
        return ([], {new.label: wrong}) if wrong else ([new.label], {})


class Porter:
    """Each search starts from the edits of those before it. All the timelines have two sides."""

    def __init__(
        self,
        session: Session,
        timelines: Iterable[Timeline],
        store: Callable[[str], None] | None = None,
        explains: bool = True,
    ) -> None:
        """`store` is given the diff so far whenever an edit is found.

        With it, a search that is interrupted leaves its edits for the next one to go on from.
        Without `explains`, no cause is sought for what no edit undoes.
        """
        self._session, self._store, self._explains = session, store, explains
        self._timelines = [each for each in timelines if _can_be_ported(each)]
        self._scripts = [each for each in self._timelines if not isinstance(each, SuiteTimeline)]
        starts = {each.scenario.path: each.scenario for each in self._timelines}
        self._files = {path for each in starts.values() for path in python_files(each)}
        self._edits: list[Edit] = []
        self._whole_suites: list[tuple[Lab, Port]] = []
        self._excused: frozenset[str] = frozenset()  # the parameters that the edits pass
        self.ported = {timeline: Ported(timeline) for timeline in self._timelines}
        self.edited: Scenario | None = None  # holds the text of every file that was edited

    def port(self, wanted: Sequence[Timeline], models: Mapping[str, Path] | None = None) -> None:
        """Search for the edits that `wanted` need, and run everything with them.

        `models` are files that replace those at some paths of the project, on the target.
        """
        if models and self._timelines:
            change = functools.partial(replace, copies=models, reuse_key=None)
            edit = Edit("the rebuilt models", [change], Claim(""), is_neutral=False)
            self._keep([edit], *unedited(self._timelines[0]))
        if self._store and self._timelines and not self._session.options.fresh:
            self._resume()
        for timeline in self._scripts:
            if timeline in wanted or self._is_touched(timeline):
                self._search(timeline)
        tests = [each for each in self._timelines if isinstance(each, SuiteTimeline)]
        for suite in dict.fromkeys(test.suite for test in tests):
            self._port_suite([test for test in tests if test.suite is suite], set(wanted))
        for timeline in self._scripts:
            self._run_edited(timeline)
        for suite in dict.fromkeys(test.suite for test in tests):
            self._run_edited_suite([test for test in tests if test.suite is suite])

    def files_of_others(self, timeline: Timeline) -> set[str]:
        """Return the Python files that only other scenarios use."""
        return self._files - set(python_files(timeline.scenario))

    def searches(self) -> Iterator[tuple[Lab, Port]]:
        """Yield the port of each script that has one, and of each suite as a whole."""
        yield from filter(None, (self.ported[timeline].search for timeline in self._scripts))
        yield from self._whole_suites

    def _search(self, timeline: Timeline) -> list[Edit]:
        """Return the edits that it adds."""
        session, ported = self._session, self.ported[timeline]
        old, new = timeline.axis.asked
        budget, progress = session.project.settings.explain_budget, session.progress
        explainer = Explainer(timeline, budget, progress.status, session.options.seeds)
        if change := ported.after.comparer.change(timeline.run(old), ported.after.run(new)):
            told = abridged(change.summary if change else "it changed", 200).rstrip(".")
            name = timeline.scenario.name
            progress.say(f"{name} on {new}: {told}. Looking for edits. {explainer.estimate}")
        explainer.lab.is_exact = session.options.exact
        earlier = self._edits if self._is_touched(timeline) else ()
        port = explainer.port(
            (old, new), earlier, self._explains, self._teller(timeline, explainer.lab)
        )
        lab = explainer.lab.branch(Budget(float("inf")))
        ported.search, ported.notes = (lab, port), list(port.notes)
        ported.findings += port.findings
        if port.edits and (victim := self._harmed_script(timeline, port.edits)):
            self._refuse(timeline, victim)
            return []
        self._keep([*self._edits, *port.edits], lab, port)
        return port.edits

    def _teller(self, timeline: Timeline, lab: Lab) -> Tell:
        """Return what shows and stores the edits of one search as they are found."""
        name, said = timeline.scenario.name, set[str]()
        original = lab.side(timeline.scenario, timeline.outcomes[timeline.axis.asked[-1]])

        def tell(own: list[Edit], causes: list[Cause]) -> None:
            edits = [*self._edits, *own]
            if self._store and (whole := applied(lab, original, edits)):
                self._store(unified_diff(timeline.scenario, whole.scenario))
                keep(edits, whole, causes)
            for words in dict.fromkeys(edit.words for edit in own if edit.words not in said):
                self._session.progress.say(f"{name}: found an edit: {words}")
                said.add(words)

        def keep(edits: list[Edit], whole: Setup, causes: list[Cause]) -> None:
            if not any(edit.requires for edit in edits):  # a text alone installs no package
                mended = {t.scenario.name: ported.mended for t, ported in self.ported.items()}
                mended[name] += causes
                texts, lines = dict(whole.scenario.edits), dict(whole.scenario.original_lines)
                found = unfinished.Unfinished(self._key, texts, lines, [*whole.excused], mended)
                unfinished.store(timeline.scenario.root, found)

        return tell

    @functools.cached_property
    def _key(self) -> str:
        sides = {
            each.scenario.name: [each.outcomes[stack].environment_key for stack in each.axis.asked]
            for each in self._timelines
        }
        how = sorted(sides.items()), self._session.options.exact
        return unfinished.key_of(self._timelines[0].scenario, self._files, how)

    def _resume(self) -> None:
        found = unfinished.load(self._timelines[0].scenario.root, self._key)
        if found is None:
            return
        self._session.progress.say("Going on from the edits of a search that was interrupted.")
        edit = found.edit
        self._keep([*self._edits, edit], *unedited(self._timelines[0]))
        for timeline, ported in self.ported.items():
            causes = found.causes.get(timeline.scenario.name, [])
            ported.findings += [FoundCause(cause, [], [edit], is_open=False) for cause in causes]
            if causes and isinstance(timeline, SuiteTimeline):  # it may need no further search
                ported.search = unedited(timeline)

    def _keep(self, edits: list[Edit], lab: Lab, port: Port) -> None:
        self._edits = edits
        whole = applied(lab, port.original, edits) or port.original
        self.edited, self._excused = whole.scenario, whole.excused

    def _refuse(self, timeline: Timeline, victim: str) -> None:
        ported = self.ported[timeline]
        assert ported.search is not None
        lab, port = ported.search
        for finding in port.findings:
            finding.moves, finding.is_open, finding.cause.fixed_source = [], True, ""
        ported.search = lab, replace(port, edits=[], result=port.original)
        ported.notes = [f"Its edits are not offered: with them, {victim}."]
        self._keep([edit for edit in self._edits if edit not in port.edits], lab, port)

    def _harmed_script(self, searched: Timeline, edits: Sequence[Edit]) -> str:
        # A script whose turn is still to come may get edits of its own that make up for these.
        for timeline in takewhile(lambda each: each is not searched, self._scripts):
            ported = self.ported[timeline]
            lab, port = ported.search = ported.search or unedited(timeline)
            before = applied(lab, port.original, self._edits) or port.original
            after = applied(lab, before, edits) or before
            is_touched = self._touches(timeline, before.scenario, after.scenario)
            if is_touched and (words := harm(lab, port.baseline, before, after)):
                return f"{timeline.scenario.name} {words}"
        return ""

    def _is_touched(self, timeline: Timeline) -> bool:
        unedited = timeline.scenario
        return self.edited is not None and self._touches(timeline, unedited, self.edited)

    def _touches(self, timeline: Timeline, before: Scenario, after: Scenario) -> bool:
        """Say whether the edits change any file but another script's own."""
        others = set() if timeline.scenario.is_suite else self.files_of_others(timeline)
        return before.copies != after.copies or any(
            before.edits.get(p) != text for p, text in after.edits.items() if p not in others
        )

    def _run_edited(self, timeline: Timeline) -> None:
        """Give the script the run of its code with all the edits, which it has had as a rule."""
        ported, target = self.ported[timeline], timeline.axis.asked[-1]
        if ported.search is None and not self._is_touched(timeline):
            return
        lab, port = ported.search or unedited(timeline)
        own = port.result if port.edits else port.original
        whole = applied(lab, port.original, self._edits) or port.original
        result = whole if self._touches(timeline, own.scenario, whole.scenario) else own
        ported.search = lab, replace(port, result=result)
        ported.diff = self._diff(port, whole, self.files_of_others(timeline))
        if result != port.original:
            after = ported.after = timeline.along(timeline.axis)
            key = result.environment.key
            after.outcomes = timeline.outcomes | {
                target: replace(lab.whole_outcome(result), environment_key=key)
            }
            after.code_on = {target: result.scenario}
            after.comparer = lab.comparer_for(port.baseline, result)

    def _diff(self, port: Port, whole: Setup, others: set[str]) -> str:
        edits = {path: text for path, text in whole.scenario.edits.items() if path not in others}
        return unified_diff(port.original.scenario, replace(whole.scenario, edits=edits))

    def _port_suite(self, tests: list[SuiteTimeline], wanted: set[Timeline]) -> None:
        """Search in one test for each kind of trouble. The suite then shows whom the edits help."""
        in_vain: dict[object, list[FoundCause]] = {}
        searched: set[SuiteTimeline] = set()
        troubles = self._troubles(tests)
        if self._edits:  # the scripts' edits may break a test that passed
            wanted = wanted | {test for test in troubles if not trouble_of(test)}
        while len(in_vain) < _MOST_IN_VAIN:
            waiting = [t for t in troubles if t in wanted and t not in searched]
            waiting = [t for t in waiting if _kind(troubles[t]) not in in_vain]
            if not waiting:
                break
            test = min(waiting, key=lambda t: (not troubles[t].error, t.run_seconds > 1))
            searched.add(test)
            if not test.stands_alone():
                self.ported[test].findings.append(_unexplained(NOT_ALONE))
                in_vain[test] = []
                continue
            after = self._unless_harmful(test, tests, troubles) if self._search(test) else None
            if after is not None:
                own = [finding for finding in self.ported[test].findings if finding.edits]
                for other in troubles.keys() - {test}:
                    if after.get(other) != troubles[other]:
                        is_mended = other not in after
                        self.ported[other].findings += lent(own, troubles[other], is_mended)
                troubles = after
            if test in troubles:
                in_vain[_kind(troubles[test])] = [
                    finding for finding in self.ported[test].findings if finding.is_open
                ]
        for test in troubles.keys() - searched:
            # Only the very same error at the very same statement is known to have the same cause.
            twin = next((t for t in searched if troubles.get(t) == troubles[test]), None)
            found = in_vain.get(_kind(troubles[test]), []) if twin else []
            shared = [finding for finding in found if _is_cause_of(finding, troubles[test])]
            self.ported[test].findings += shared or [_unexplained(NOT_CHOSEN)]

    def _unless_harmful(
        self, test: SuiteTimeline, tests: list[SuiteTimeline], before: Troubles
    ) -> Troubles | None:
        """Return the troubles that remain, or None if the test's edits had to be taken back."""
        known = {each: self.ported[each].after for each in tests}
        after = self._troubles(tests)
        for other, trouble in after.items():
            if other not in before or (trouble.error and not before[other].error):
                self._refuse(test, f"{other.scenario.name} no longer gives its old result")
                for each in tests:
                    self.ported[each].after = known[each]
                return None
        return after

    def _troubles(self, tests: list[SuiteTimeline]) -> Troubles:
        """Run the suite with the edits so far, and return what is wrong with each test."""
        suite, target = tests[0].suite, tests[0].axis.asked[-1]
        latest = self.ported[tests[0]].after
        assert isinstance(latest, SuiteTimeline)
        ran, code = latest.suite.scenario_on(target), self._with_edits(suite.scenario)
        if (ran.edits, ran.copies) != (code.edits, code.copies):
            edited = suite.with_code_on(target, code)
            self._session.progress.status("Running the tests with the edits")
            edited.run_whole(target)
            for test in tests:
                self.ported[test].after = test.with_suite(edited, self._excused)
        found = ((test, trouble_of(self.ported[test].after)) for test in tests)
        return {test: trouble for test, trouble in found if trouble}

    def _with_edits(self, suite: Scenario) -> Scenario:
        code = self.edited or suite
        added = (edit.requires for edit in self._edits if edit.requires)
        needs = replace(suite.needs, requirements=(*suite.needs.requirements, *added))
        suite = replace(suite, copies=code.copies, reuse_key=None) if code.copies else suite
        return replace(suite, edits=code.edits, original_lines=code.original_lines, needs=needs)

    def _run_edited_suite(self, tests: list[SuiteTimeline]) -> None:
        self._troubles(tests)
        helped = [self.ported[test] for test in tests if self.ported[test].search]
        for ported in helped:
            assert ported.search is not None
            lab, port = ported.search
            whole = applied(lab, port.original, self._edits) or port.original
            ported.search = lab, replace(port, result=whole)
            ported.diff = self._diff(port, whole, set())
            if ported is helped[0]:
                suite = with_options(tests[0].suite.scenario, log=os.devnull)
                before = replace(port.original, scenario=suite)
                after = replace(whole, scenario=self._with_edits(suite))
                self._whole_suites.append((lab, replace(port, original=before, result=after)))
        if helped and self._edits and tests[0].suite.scenario.needs.projects:
            helped[0].notes += self._on_baseline(tests)

    def _on_baseline(self, tests: list[SuiteTimeline]) -> list[str]:
        """A package's users have other versions than its authors, so say if the old ones break."""
        suite, old = tests[0].suite, tests[0].axis.asked[0]
        found = suite.with_code_on(old, self._with_edits(suite.scenario)).run_whole(old)
        failing = [t for t in tests if found.outcome_of(t.scenario.name).run.status != "ok"]
        if not failing:
            return []
        return [
            f"With the edits, {count(len(failing), 'test')} would fail on {old.title}, so the "
            "package has to require later versions."
        ]


def lent(findings: Sequence[FoundCause], trouble: Trouble, is_mended: bool) -> list[FoundCause]:
    """Return one test's findings as they stand for another, whose trouble their edits changed.

    A finding stays verified if it is the cause of the very error that the test had. So does the
    only finding, if its edits mend the test and it is not about some other error.
    """

    def is_shown(finding: FoundCause) -> bool:
        is_alone = is_mended and len(findings) == 1
        fits = finding.failure is None or _has_words_of(finding.failure, trouble)
        return (is_alone and fits) or _is_cause_of(finding, trouble)

    return [
        each if is_shown(each) else replace(each, cause=concluded(each.cause, None), symptom=None)
        for each in findings
    ]


def _is_cause_of(finding: FoundCause, trouble: Trouble) -> bool:
    failure = finding.failure
    return bool(failure and str(failure.place) == trouble.place and _has_words_of(failure, trouble))


def _has_words_of(failure: Failure, trouble: Trouble) -> bool:
    """One statement may raise one type of error for two reasons, so the words count too."""
    return (failure.type, gist(failure.message)) == (trouble.error, gist(trouble.words))


def _kind(trouble: Trouble) -> object:
    """Tests whose troubles differ only in their place are likely to share a cause."""
    return trouble.error, gist(trouble.words)[:40]


def _can_be_ported(timeline: Timeline) -> bool:
    old, new = timeline.axis.asked
    return timeline.run(old).status == "ok" and timeline.run(new).ran


def _unexplained(summary: str) -> FoundCause:
    return FoundCause(Cause(kind="unexplained", subject="", summary=summary), [])
