"""Test whether a changed default is the cause, and find the fewest parameters that undo it."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from harness.explain.candidates import Candidates, Evidence, is_placeholder
from harness.explain.case import Case, Verdict
from harness.records import Cause
from harness.text import spell_parameters

Parameters = dict[str, Any]
_MOST_COMBINATIONS = 16


@dataclass(frozen=True)
class Search:
    restoring: Parameters | None
    moving: Parameters  # for each parameter that has an effect, its likeliest value


def search(case: Case, candidates: Candidates, sure: Container[str] = ()) -> Search:
    """Try each parameter alone, and the `sure` ones together as well."""
    verdicts: dict[str, list[tuple[Any, Verdict]]] = {name: [] for name in candidates}

    def accepted(name: str) -> list[Any]:
        return [value for value, verdict in verdicts[name] if verdict != "failed"]

    # Every parameter's likeliest value before any parameter's second, and together before that.
    tried: list[Parameters] = []
    for rank in range(max(map(len, candidates.values()), default=0)):
        for name, values in candidates.items():
            if rank < len(values):
                verdict = case.try_pin({name: values[rank]})
                if verdict == "restored" and _is_old_behaviour(case, {name: values[rank]}):
                    return Search({name: values[rank]}, {})
                verdicts[name].append((values[rank], verdict))
        usable = {name: accepted(name) for name in candidates if name in sure and accepted(name)}
        is_last = rank + 1 == max(map(len, candidates.values()))
        choices = [[*values, ...] for values in usable.values()]  # `...` leaves it alone
        for chosen in islice(product(*choices), _MOST_COMBINATIONS if is_last else 1):
            together = {n: v for n, v in zip(usable, chosen, strict=True) if v is not ...}
            if len(together) > 1 and together not in tried:
                tried.append(together)
                if case.try_pin(together) == "restored":
                    fewest = _reduce(case, together)
                    if _is_old_behaviour(case, fewest):
                        return Search(fewest, {})
    firsts = {
        n: next((p for p in found if p[1] != "failed"), None) for n, found in verdicts.items()
    }
    return Search(None, {n: pair[0] for n, pair in firsts.items() if pair and pair[1] == "moved"})


def _reduce(case: Case, parameters: Parameters) -> Parameters:
    for name in list(parameters):
        rest = {other: value for other, value in parameters.items() if other != name}
        if rest and case.try_pin(rest) == "restored":
            parameters = rest
    return parameters


def _is_old_behaviour(case: Case, parameters: Parameters, strictly: bool = False) -> bool:
    """The control: saying out loud what the old release did anyway must change nothing there.

    It may also refuse them, if they are a new spelling. That passes unless `strictly`.
    """
    before = case.fits[0].in_effect
    if all(name in before and before[name] == value for name, value in parameters.items()):
        return True
    pinned = case.old.pinned(case.pin(parameters))
    differs = case.differs(case.old, pinned)
    words = {True: "changes its numbers too", False: "changes nothing", None: "is not accepted"}
    case.lab.note(pinned, spell_parameters(parameters) + " as a control", words[differs])
    return differs is False or (differs is None and not strictly)


@dataclass(frozen=True)
class Default:
    cause: Cause
    parameters: Parameters
    on_old_side: bool = False  # the old option is gone, so the old release was given the new one


def find_default(case: Case) -> Default | None:
    if case.site is None:
        return None
    evidence = Evidence(case)
    found = search(case, evidence.suspects(), evidence.sure())
    if found.restoring:
        return Default(_cause(case, evidence, found.restoring), found.restoring)
    backward = case.reversed()
    reverse = Evidence(backward)
    undone = search(backward, reverse.suspects(), reverse.sure()).restoring
    if undone:
        cause = _cause(case, evidence, undone)
        cause.fix = None
        cause.summary = (
            f"{case.call.subject} now behaves as {spell_parameters(undone)} did on "
            f"{case.old.release}. No value tried on {case.new.release} gives the old numbers."
        )
        return Default(cause, undone, on_old_side=True)
    partial = {
        name: value
        for name, value in found.moving.items()
        if evidence.changed(name) and _is_old_behaviour(case, {name: value}, strictly=True)
    }
    for name in reversed(list(partial)):  # some only follow from others
        rest = {other: value for other, value in partial.items() if other != name}
        sides = [case.new.pinned(case.pin(pins)) for pins in (partial, rest)]
        if rest and case.differs(*sides) is False:
            partial = rest
    return Default(_cause(case, evidence, partial), partial) if partial else None


def find_automatic_choice(case: Case) -> tuple[Parameters, Default | None] | None:
    """An option that gives the old numbers; and, if the release's choice changed, the cause."""
    if case.site is None:
        return None
    evidence, backward = Evidence(case), case.reversed()
    for name, options in evidence.automatic().items():
        restoring = search(case, {name: options}).restoring
        if restoring is None:
            continue
        # Otherwise the choice is the same, and what changed is the code that it chooses.
        others = [option for option in options if option != restoring[name]]
        if any(backward.try_pin({name: option}) == "restored" for option in others):
            return restoring, Default(_cause(case, evidence, restoring), restoring)
        return restoring, None
    return None


def _cause(case: Case, evidence: Evidence, parameters: Parameters) -> Cause:
    subject = case.call.api[1]
    steps = []
    for name, value in parameters.items():
        default, now = evidence.new.defaults.get(name), evidence.after.in_effect.get(name)
        if isinstance(now, float) and isinstance(default, str):
            now = default  # the rule's name says more than the number that it gave
        if name not in evidence.old.parameters:
            steps.append(f"{name} is new, and is {default!r} unless given")
        elif now is None or now == value or is_placeholder(now):
            steps.append(f"{name} left alone no longer means {value!r}")
        else:
            steps.append(f"the {name} in effect went from {value!r} to {now!r}")
    quotes = (evidence.announcement(name) for name in parameters)
    return Cause(
        kind="default",
        subject=f"{subject}.{', '.join(parameters)}",
        summary=f"A default of {subject} changed: {'; '.join(steps)}.",
        verified=True,
        fix=parameters,
        quote=" ".join(dict.fromkeys(filter(None, quotes))),
    )
