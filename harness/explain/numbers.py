"""Explain numbers that moved: take each diverging call, find its cause, undo it, look again."""

from collections.abc import Iterator
from dataclasses import replace

from harness.compare import caught_on_one_side, inputs_identical
from harness.explain.case import Case
from harness.explain.crossing import Blame, Crossing
from harness.explain.defaults import Default, find_automatic_choice, find_default
from harness.explain.failures import FailureInquiry
from harness.explain.finding import Finding, changelog_link
from harness.explain.lab import Lab, Setup
from harness.explain.replay import replayed
from harness.explain.roots import Divergence
from harness.probe.capture import CUT_SHORT
from harness.records import Call, Cause, Place
from harness.running import Scenario
from harness.text import spell_parameters

_SLOW_SECONDS = 3  # above this, experiments replay the one call instead of the script
_MOST_ROUNDS = 40
_CHECKS = ("AssertionError", "SystemExit")
_NO_PIN = "No pin was found that undoes this."


class NumbersInquiry:
    def __init__(self, lab: Lab, crossing: Crossing, old: Setup, new: Setup) -> None:
        self._lab = lab
        self._crossing = crossing
        self._old = old
        self._new = new
        self._settled: set[tuple[str, Place | None]] = set()
        self._told: list[Finding] = []

    def findings(self) -> Iterator[Finding]:
        first = self._look()
        is_joined = any("#later" in found.name for found in first.differences)
        if (first.roots or is_joined) and any(
            self._lab.run(side).omitted for side in (self._old, self._new)
        ):
            self._old, self._new = (
                self._old.intervened(trace=True),
                self._new.intervened(trace=True),
            )
        for _ in range(_MOST_ROUNDS):
            roots = [call for call in self._look().roots if _site(call) not in self._settled]
            if not roots:
                break
            for finding in self._explain(Case(self._lab, self._old, self._new, roots[0].name)):
                self._told.append(finding)
                yield finding
        if self._lab.run(self._old).status == self._lab.run(self._new).status:
            yield from self._explain_rest(self._told)

    def accounts_for_error(self) -> bool:
        """Whether an error on one side only follows from the numbers, as a failed check does."""
        runs = [self._lab.run(side) for side in (self._old, self._new)]
        failed = [run for run in runs if run.status != "ok"]
        is_check = all(run.error and run.error.type in _CHECKS for run in failed)
        return bool(self._told) and is_check

    def resumed_with(self, before: Scenario, mended: Scenario) -> Iterator[Finding]:
        """Go on into the code that an error had kept from running."""
        self._old = replace(self._old, scenario=before)
        self._new = replace(self._new, scenario=mended)
        return self.findings()

    def _look(self) -> Divergence:
        return Divergence(self._lab.run(self._old), self._lab.run(self._new), self._lab.comparer)

    def _explain(self, case: Case) -> Iterator[Finding]:
        if swallowed := case.swallowed_error():
            inquiry = FailureInquiry(self._lab, self._crossing, self._old, self._new, True)
            yield from inquiry.of_swallowed(swallowed)
            if inquiry.new == self._new:
                self._settled.add(_site(case.call))
            self._old, self._new = inquiry.old, inquiry.new
            return
        is_slow = self._lab.run_seconds > _SLOW_SECONDS and case.site is not None
        quick = (replayed(case)[0] if is_slow else None) or case
        if default := find_default(quick):
            yield self._keep(case, default, was_replayed=quick is not case)
            return
        blame = self._crossing.blame(quick.old, quick.new, quick.differs)
        call = case.call
        is_loader = call.module == "sklearn.datasets" and not call.subject.startswith("make_")
        choice = None
        if blame.scikit_learn is not False and not is_loader:
            choice = find_automatic_choice(quick)
        if choice and choice[1]:
            yield self._keep(case, choice[1], was_replayed=quick is not case)
            return
        self._settled.add(_site(call))
        if blame.scikit_learn is not False and not is_loader:
            finding = Finding(self._implementation(case, quick, blame), call.place)
            if choice and case.site:
                finding.cause.fix = choice[0]
                avoidance = f"{spell_parameters(choice[0])} avoids the code that changed."
                finding.cause.summary = finding.cause.summary.replace(_NO_PIN, avoidance)
                finding.edits = [case.edit(choice[0])]
                finding.calls = case.divergence.family([case.name])
            yield finding
        yield from (Finding(cause, call.place) for cause in blame.dependencies)
        mattered = self._transplant(case, log=is_loader)
        if is_loader and blame.scikit_learn is not False and mattered is not False:
            yield Finding(_data(case, verified=bool(mattered)), call.place)

    def _keep(self, case: Case, default: Default, was_replayed: bool) -> Finding:
        """Leave the pin in place, so that whatever it was hiding shows."""
        pin = case.pin(default.parameters)
        finding = Finding(default.cause, pin.place, calls=case.divergence.family([case.name]))
        if was_replayed:
            whole = case.reversed() if default.on_old_side else case
            default.cause.verified = whole.try_pin(default.parameters) in ("restored", "moved")
        if default.on_old_side:
            self._old = self._old.pinned(pin)
        else:
            self._new = self._new.pinned(pin)
            finding.edits = [case.edit(default.parameters)]
        return finding

    def _transplant(self, case: Case, log: bool) -> bool | None:
        """Give the new release the old outputs of the call's site, so that later causes show.

        Returns whether that changed anything else; None if it could not be done.
        """
        before = case.divergence
        names = [call.name for call in before.old.calls if _site(call) == _site(case.call)]
        outputs = [name for name in names if before.olds[name].method not in ("fit", "partial_fit")]
        later = before.inherited - before.family(names)
        is_inner = case.call.parent is not None
        if not outputs or not (later or is_inner or log):
            return None
        exported = self._lab.outcome(self._old.intervened(export_outputs=tuple(outputs))).exported
        transplanted = self._new.transplanted(exported)
        if not exported or self._lab.run(transplanted).status not in ("ok", before.new.status):
            return None
        others = [d for d in before.differences if before.call_of(d) not in names]
        self._new = transplanted
        after = self._look()
        left = [d for d in after.differences if after.call_of(d) not in names]
        if log:
            words = f"leaves {len(left)} of {len(others)} changed values" if left else ""
            tried = f"the data of {case.call.subject} from {self._old.release}"
            self._lab.note(transplanted, tried, words or "gives the old numbers")
        return not others or left != others

    def _implementation(self, case: Case, quick: Case, blame: Blame) -> Cause:
        call = case.call
        cause = Cause(kind="implementation", subject=call.subject)
        cause.link = changelog_link(case.new.release)
        if not call.api[0].startswith("sklearn"):
            cause.kind = "unexplained"
            cause.summary = (
                f"{call.subject} gives other output for the same inputs. It is not scikit-learn's "
                "own, and what it uses of scikit-learn could not be seen or pinned."
            )
            return cause
        alike = replace(quick, old=blame.alike[0], new=blame.alike[1]) if blame.alike else quick
        seen = alike.divergence
        is_proven = all(
            inputs_identical(seen.olds[name], seen.news[name], self._lab.comparer.excused)
            for name in {alike.name, alike.fits[0].name}
            if name in seen.news
        )
        if not is_proven:
            again, could_replay = replayed(alike)
            if could_replay and again is None:
                cause.kind, cause.link = "unexplained", ""
                cause.summary = (
                    f"{call.subject} is the same on both releases, but it magnifies rounding "
                    "differences in its inputs, whose source was not found."
                )
                return cause
            is_proven = could_replay
        is_cut_short = CUT_SHORT.format(call.name) in case.divergence.new.omitted
        cause.verified = bool(blame.scikit_learn) and is_proven and not is_cut_short
        what = call.subject + (f".{call.method}" if call.method else "")
        same = (
            "inputs, parameters and dependencies" if blame.scikit_learn else "inputs and parameters"
        )
        moved = case.divergence.differences_in({case.name})[0].summary
        cause.summary = f"{what} gives other output for the same {same} ({moved}). {_NO_PIN}"
        if blame.scikit_learn is None:
            cause.summary += " A dependency could not be ruled out: no crossed environment ran."
        return cause

    def _explain_rest(self, told: list[Finding]) -> Iterator[Finding]:
        """Differences that no diverging call accounts for come from outside scikit-learn's API."""
        found = self._look()
        explained = found.family(call.name for call in found.roots)
        rest = [d for d in found.differences if found.call_of(d) not in explained]
        rest = [d for d in rest if d.role != "data" or not told]
        if not rest or any(finding.cause.kind == "dependency" for finding in told):
            return
        names = {difference.name for difference in rest}

        def differing(old: Setup, new: Setup) -> set[str] | None:
            runs = self._lab.run(old), self._lab.run(new)
            if any(run.status != found.old.status for run in runs):
                return None
            return names & {d.name for d in self._lab.comparer.differences(*runs, True)}

        def differs(old: Setup, new: Setup) -> bool | None:
            moved = differing(old, new)
            return None if moved is None else bool(moved)

        blame = self._crossing.blame(self._old, self._new, differs)
        if blame.scikit_learn and blame.alike:
            # Some may be scikit-learn's and others not.
            names -= differing(*blame.alike) or set()
            separate = self._crossing.blame(self._old, self._new, differs) if names else blame
            blame = replace(blame, dependencies=separate.dependencies if names else [])
        first = next((a for name, a in found.old.about.items() if name in names), None)
        place = first.place if first else rest[0].place
        yield from (Finding(cause, place) for cause in blame.dependencies)
        if blame.scikit_learn is not False and (caught := caught_on_one_side(found.old, found.new)):
            summary = f"{caught.subject} raises on one of the releases, and the code catches it."
            cause = Cause(kind="api", subject=caught.subject, summary=summary)
            cause.verified = bool(blame.scikit_learn)
            yield Finding(cause, caught.place)
        elif blame.scikit_learn is not False and not found.roots:
            whose = "It is scikit-learn's doing, but no" if blame.scikit_learn else "No"
            summary = f"{whose} recorded call is where it starts: {rest[0].summary}."
            yield Finding(Cause(kind="unexplained", subject="", summary=summary), rest[0].place)


def _site(call: Call) -> tuple[str, Place | None]:
    """Calls on the clones of one model, or from one statement, have one explanation."""
    return call.subject, call.configured_at


def _data(case: Case, verified: bool) -> Cause:
    moved = case.divergence.differences_in({case.name})[0]
    size = f"{moved.changed} of {moved.total} values differ" if moved.total else moved.summary
    return Cause(
        kind="data",
        subject=case.call.subject,
        summary=f"The data set that {case.call.subject} returns changed: {size}.",
        verified=verified,
        link=changelog_link(case.new.release),
    )
