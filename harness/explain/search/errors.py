"""The search's steps for errors."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.explain.breakage import new_failures
from harness.explain.editing.changes import InCode, Rewrite, without_aliases
from harness.explain.editing.code import Span, Statement
from harness.explain.editing.names import Import
from harness.explain.finding import FoundCause
from harness.explain.lab import Setup
from harness.explain.moves import Claim, Edit, HandIn, SwapPackages
from harness.explain.proof import attempt
from harness.explain.raising import Raises
from harness.explain.roots import site_of
from harness.explain.search import unmended
from harness.explain.search.state import State
from harness.explain.symptoms import signature
from harness.probe.observing.capture.sightings import CARRIED

_MOST_AT_ONE_STATEMENT = 12  # beyond that, its edits only turn one error into another


def mend(state: State) -> bool:
    """An error is tried again whenever there has been another edit since."""
    for error in _open(state):
        key, place = signature(error.failure), error.failure.place
        if state.mended_at[place] >= _MOST_AT_ONE_STATEMENT:
            continue
        if not _follows_bypass(state, error) and state.tried.get(key) != len(state.edits):
            state.tried[key] = len(state.edits)
            if state.mend(error):
                state.mended_at[place] += 1
                return True
    return False


def conclude_caught(state: State) -> bool:
    found = state.divergence
    error = next((each for each in _open(state) if each.failure != found.new.error), None)
    if error is not None:
        _conclude(state, error)
        names = (error.calls | {error.failure.call}) & found.olds.keys()
        state.settled |= {site_of(found.outermost(str(name))) for name in names}
    return error is not None


def conclude_last(state: State) -> bool:
    errors = _open(state)
    for error in errors[:1]:
        is_own_check = error.breakage.sort == "other" and not error.failure.in_library
        if is_own_check and state.settled and not _follows_bypass(state, error):
            state.concluded.add(signature(error.failure))  # the code's answer to other numbers
        else:
            _bypass(state, error, _conclude(state, error))
    return bool(errors)


def admit_unproved(state: State) -> bool:
    found = state.divergence
    has_old_results = found.new.status == "ok" and (
        not found.differences or state.tries_only_defaults
    )
    return not has_old_results and state.admit_unproved()


def conclude_ending(state: State) -> None:
    """Tell of a side that timed out or crashed, or of an error that only the old side has."""
    old, new = state.lab.run(state.old), state.lab.run(state.new)
    failed = new if old.status == "ok" else old
    if failed.error is None:
        state.give_up(f"On {failed.release} it {failed.reason.splitlines()[0]}.")
    elif failed is old:
        backward = Raises(state.lab, state.new, state.old, failed.error)
        findings = unmended.of_error(state.evidence(backward), backward, state.blamer)
        for cause in (finding.cause for finding in findings):
            cause.summary = cause.summary.replace(unmended.NO_EDIT, "").strip()
            cause.versions = cause.versions and cause.versions[::-1]
        state.add(findings)


def _open(state: State) -> list[Raises]:
    failures = (f for f in new_failures(state.divergence) if signature(f) not in state.concluded)
    return [Raises(state.lab, state.old, state.new, failure) for failure in failures]


def _follows_bypass(state: State, error: Raises) -> bool:
    return state.is_bypassing and error.failure.type in ("NameError", "UnboundLocalError")


def _conclude(state: State, error: Raises) -> list[FoundCause]:
    state.concluded.add(signature(error.failure))
    if _follows_bypass(state, error) or (state.is_bypassing and error.breakage.sort == "other"):
        return []  # it may only come of what was left out
    findings = unmended.of_error(state.evidence(error), error, state.blamer)
    for finding in findings:
        finding.failure = error.failure
    state.add(findings)
    return findings


def _bypass(state: State, error: Raises, findings: Sequence[FoundCause]) -> None:
    for cause in (finding.cause for finding in findings):
        if cause.versions and (held := _held_back(error, cause.subject, cause.versions[0])):
            cause.summary += f" The search went on with {cause.subject} held back."
            state.new = held
            return
    if skipped := _without_statement(error):
        state.new, state.is_bypassing = skipped, True
        for finding in findings[-1:]:
            finding.cause.summary += " The search went on past it, with the old values handed in."


def _held_back(error: Raises, package: str, version: str) -> Setup | None:
    """Return the new side with the package's old version, which later releases then get too."""
    old, new = error.old.environment.packages, error.new.environment.packages
    needed = {name: old[name] for name in old.keys() - new.keys() if package != "python"}
    move = SwapPackages({**needed, package: version})
    held = move.apply(error.lab, error.new)
    if held is None or attempt(error, [move]) not in ("restored", "improved"):
        return None
    needs = held.scenario.needs
    if package == "python":
        needs = replace(needs, python=version)
    else:
        needs = replace(needs, pins=(*needs.pins, f"{package}=={version}"))
    return replace(held, scenario=replace(held.scenario, needs=needs))


def _without_statement(symptom: Raises) -> Setup | None:
    """Return the new side without the failing statement, and with the value that it gave before."""
    lab, place = symptom.lab, symptom.failure.place
    if place is None:
        return None
    name = f"value@{place}"

    def exporting(statement: Statement) -> Iterator[Span]:
        if isinstance(statement.node, ast.Assign | ast.Return) and statement.node.value:
            value = statement.code.source(statement.node.value)
            yield statement.code.replace(statement.node.value, f"{CARRIED}({name!r}, ({value}))")

    def edited(setup: Setup, rewrite: Rewrite) -> Setup | None:
        edit = Edit("", [InCode(rewrite, [place])], Claim(""))
        moved = edit.apply(lab, setup)
        return moved.intervened(watch=True) if moved and moved != setup else None

    source = edited(symptom.old, exporting)
    handed = HandIn.from_run_of(lab, source, [name], "") if source else HandIn("", {})

    def skipping(statement: Statement) -> Iterator[Span]:
        node = statement.node
        if isinstance(node, Import):
            gone = [alias for alias in node.names if alias.name == symptom.breakage.name]
            if gone or symptom.breakage.name in ast.unparse(node):
                yield from without_aliases(statement, gone or node.names)
        elif handed.outputs and isinstance(node, ast.Assign | ast.Return) and node.value:
            yield statement.code.replace(node.value, f"{CARRIED}({name!r}, None)")
        else:
            yield statement.code.replace(node, "pass")

    skipped = edited(symptom.new, skipping)
    return skipped and handed.apply(lab, skipped)
