"""Explain a scenario that raises on one side, and mend it where the release says how."""

import re
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from harness.compare import describe_failure
from harness.explain.breakage import Breakage, failure_in
from harness.explain.crossing import Crossing
from harness.explain.edits import edited_parameters
from harness.explain.finding import Finding, changelog_link
from harness.explain.lab import Lab, Setup
from harness.explain.patching import patched
from harness.explain.remedies import Remedies, Remedy
from harness.explain.roots import Divergence
from harness.records import Call, Cause, Difference, Place, Run

_MOST_ERRORS = 12


class FailureInquiry:
    def __init__(
        self, lab: Lab, crossing: Crossing, old: Setup, new: Setup, numbers_moved: bool
    ) -> None:
        self._numbers_moved = numbers_moved
        self._lab = lab
        self._crossing = crossing
        self.old = old  # with a remedy too, if that leaves a mark of its own
        self.new = new  # with each verified remedy applied

    def findings(self) -> Iterator[Finding]:
        before = self._lab.run(self.old)
        if before.status != "ok":
            yield from self._blame(self._lab.run(self.new), before)
            return
        mended: list[Finding] = []
        for _ in range(_MOST_ERRORS):
            before, after = self._lab.run(self.old), self._lab.run(self.new)
            if after.status == "ok":
                return
            finding = self._mend(before, after)
            if finding is None:
                place = Breakage(before, after, after.error).place if after.error else None
                for useless in (found for found in mended if found.place == place):
                    # An edit that leaves its own statement failing is no fix.
                    useless.edits.clear()
                    useless.cause.fix, useless.cause.drop = None, []
                yield from self._blame(before, after, is_edited=bool(mended))
                return
            mended.append(finding)
            yield finding

    def of_swallowed(self, call: Call) -> Iterator[Finding]:
        """For an error in `call` that scikit-learn turns into a missing score."""
        failure, before = failure_in(call), self._lab.run(self.old)
        after = msgspec.structs.replace(self._lab.run(self.new), error=failure)
        finding = self._mend(before, after)
        if finding is None:
            breakage = Breakage(before, after, failure)
            finding = Finding(self._api(breakage, after), breakage.place)
        finding.cause.summary += " scikit-learn catches that, and goes on without the fit."
        yield finding

    def _mend(self, before: Run, after: Run) -> Finding | None:
        if after.error is None:
            return None
        breakage = Breakage(before, after, after.error)
        for remedy in Remedies(breakage, self._lab, self.old, self.new):
            mended = replace(self.new, scenario=patched(self.new.scenario, remedy.edits))
            if mended != self.new and self._mends(mended, breakage, remedy):
                self.new = mended
                self._lab.comparer = self._lab.comparer.excusing(edited_parameters(remedy.edits))
                cause = self._api(breakage, after)
                cause.verified, cause.fix, cause.drop = True, remedy.fix, list(remedy.drop)
                place = breakage.place
                if call := remedy.default_of:
                    place, subject = call.configured_at, call.subject
                    cause.kind, cause.subject = "default", f"{subject}.{', '.join(remedy.fix)}"
                    cause.summary = (
                        f"{subject} no longer defaults to {remedy.words}. {cause.summary}"
                    )
                return Finding(cause, place, list(remedy.edits), _calls_at(before, place))
        return None

    def _mends(self, mended: Setup, breakage: Breakage, remedy: Remedy) -> bool:
        """Running is not enough: the edit must also mean what the old code meant."""
        lab = self._lab
        before, after = lab.run(self.old), _under_old_name(lab.run(mended), remedy)
        is_stuck = after.status != "ok" and not _is_another_error(before, after, breakage, remedy)
        if is_stuck or (after.status == "ok" and breakage.recurs_in(after)):
            lab.note(mended, remedy.words, describe_failure(after) or "still fails")
            return False
        comparer = lab.comparer.excusing(edited_parameters(remedy.edits))
        found = Divergence(before, after, comparer)
        if after.status == "ok" and not found.differences:
            lab.note(mended, remedy.words, f"gives the numbers of {before.release}")
            return True

        def telling(differences: list[Difference]) -> list[Difference]:
            """A respelt word shows in output and in `best_params_`, and that is no change."""
            return [d for d in differences if not remedy.is_echoed_in(before.values.get(d.name))]

        # Something else may have changed too. The old release can tell, if it knows both forms.
        control = replace(self.old, scenario=patched(self.old.scenario, remedy.edits))
        again = _under_old_name(lab.run(control), remedy)
        there = _calls_at(before, breakage.place)
        if again.status == "ok" and control != self.old:
            moved = telling(comparer.differences(before, again))
            is_faithful = not moved or _only_bookkeeping(before, moved, found.family(there))
            if is_faithful and comparer.differs(before, again):
                self.old = control  # or the mark would pass for a change in the release
        else:
            moved = found.differences_in(found.family(there)) if there else found.differences
            is_faithful = all(map(found.completed, there)) and not telling(moved)
            # Another class may be another algorithm, which only its results can show.
            is_faithful &= after.status == "ok" or remedy.substitutes is None
        words = "gets past the error" if is_faithful else "runs, but computes something else"
        lab.note(mended, remedy.words, words)
        return is_faithful

    def _blame(self, worked: Run, failed: Run, is_edited: bool = False) -> Iterator[Finding]:
        if failed.status == "timeout":
            summary = "One side ran out of time, so there was nothing to experiment on."
            yield Finding(Cause(kind="unexplained", subject="", summary=summary), None)
            return

        def fails(setup: Setup) -> bool | None:
            run = self._lab.run(setup)
            if _signature(run) == _signature(failed):
                return True
            return False if run.status == "ok" else None

        def differs(old: Setup, new: Setup) -> bool | None:
            verdicts = fails(old), fails(new)
            return None if None in verdicts else verdicts[0] != verdicts[1]

        blame = self._crossing.blame(self.old, self.new, differs)
        place = failed.error.place if failed.error else None
        breakage = Breakage(worked, failed, failed.error) if failed.error else None
        for cause in blame.dependencies:
            cause.quote = breakage.quote if breakage else ""
            yield Finding(cause, place)
        if blame.scikit_learn is False:
            return
        if breakage is None:
            summary = f"On {failed.release} it {failed.reason.splitlines()[0]}."
            yield Finding(Cause(kind="unexplained", subject="", summary=summary), None)
            return
        if breakage.is_users_own and self._numbers_moved:
            return  # the code's own answer to numbers whose cause has been told
        cause = self._api(breakage, failed)
        if breakage.is_users_own and breakage.subject == breakage.failure.type:
            cause.kind, cause.subject, cause.link = "unexplained", "", ""
            cause.summary += " The code raises that itself, and no recorded call differs before it."
            yield Finding(cause, place)
            return
        if breakage.is_about_other_object and is_edited:
            cause.kind, cause.subject, cause.link = "unexplained", "", ""
            cause.summary += " That may only follow from the edit before it."
            yield Finding(cause, place)
            return
        cause.verified = bool(blame.scikit_learn)
        if failed.release == self.new.release:
            cause.summary += " No edit was found that gives the old numbers."
        yield Finding(cause, breakage.place if breakage.name else place)

    def _api(self, breakage: Breakage, failed: Run) -> Cause:
        failed = msgspec.structs.replace(failed, error=breakage.failure)
        return Cause(
            kind="api",
            subject=breakage.subject,
            summary=f"On {failed.release} it {describe_failure(failed).rstrip('.')}.",
            quote=breakage.quote,
            link=changelog_link(self.new.release),
        )


def _calls_at(run: Run, place: Place | None) -> set[str]:
    """Those that the statement makes, and those on the models that it constructs."""
    return {call.name for call in run.calls if place in (call.made_at, call.place)}


def _under_old_name(run: Run, remedy: Remedy) -> Run:
    """Values go by their class or function, so a substitute's would be compared with nothing."""
    if remedy.substitutes is None:
        return run
    old, new = remedy.substitutes
    text = re.sub(rf'(?<=[">]){new}(?=(\.\w+)?[@>/"])', old, msgspec.json.encode(run).decode())
    return msgspec.json.decode(text, type=Run)


def _signature(run: Run) -> object:
    return run.status, run.error and (run.error.type, run.error.place)


def _only_bookkeeping(run: Run, moved: list[Difference], calls: set[str]) -> bool:
    """Whether only fitted attributes moved, while the numbers that the model puts out did not."""
    outputs = ("predicted", "transformed")
    has_outputs = any(about.call in calls and about.role in outputs for about in run.about.values())
    return has_outputs and all(found.role == "fitted" for found in moved)


def _is_another_error(worked: Run, failed: Run, mended: Breakage, remedy: Remedy) -> bool:
    """Whether the run got past the mended statement, or on to another removed name in it."""
    if failed.error is None or not failed.ran:
        return False
    breakage = Breakage(worked, failed, failed.error)
    if breakage.place != mended.place:
        return failed.error.type != "NameError"
    if remedy.respells and breakage.name == mended.name:  # the next turn of a loop over options
        return breakage.value not in (mended.value, *remedy.fix.values())
    if breakage.call and mended.call and breakage.call.subject != mended.call.subject:
        return True  # the next model in a list
    is_removal = failed.error.type in ("TypeError", "ImportError") or bool(breakage.quote)
    was_there = breakage.name in mended.given or mended.call is None
    return is_removal and was_there and breakage.name not in ("", mended.name)
