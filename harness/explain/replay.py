"""Run one call alone, on any release, with exactly the inputs that the old one gave it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness.explain.lab import Lab, Setup, in_place_of
from harness.explain.moves import SetDefault
from harness.explain.roots import Divergence
from harness.explain.symptoms import CallDiffers
from harness.records import Call
from harness.running import Scenario

_FILE = "_harness_replay.py"
_CODE = """\
from _harness_replayed import calls
def construct(kind, parameters):
    return kind(**parameters)
for function, args, kwargs in calls(construct):
    output = function(*args, **kwargs)
    if function.__name__ == "split":
        list(output)
    elif hasattr(output, "__next__"):
        next(output, None)
"""
_MOST_USES = 3  # of a fitted model, replayed after its fit


def replay_of(lab: Lab, old: Setup, found: Divergence, call: Call) -> Scenario | None:
    """Return a scenario that makes only this call, and the fit or the uses that go with it."""
    fit = found.olds.get(call.fitted_by or "", call)
    if not call.module.startswith("sklearn.") or fit.fitted_by:
        return None  # not to be rebuilt elsewhere, or fitted in steps
    uses = [c for c in found.old.calls if c.fitted_by == fit.name and c.parent == fit.parent]
    calls = {each.name: each for each in (fit, *uses[:_MOST_USES], call)}
    names = tuple(each.name for each in found.old.calls if each.name in calls)
    # Exporting takes a run up to the call, and any release that gave it the same will do.
    key = repr([(each.name, each.given, each.inputs) for each in calls.values()])
    if key not in lab.exports:
        lab.exports[key] = lab.outcome(old.intervened(export_inputs=names)).exported
    exported = lab.exports[key]
    if fit.name not in exported or call.name not in exported:
        return None
    options = {
        "module": call.module,
        "subject": call.subject,
        "calls": [[calls[name].method, exported[name]] for name in names if name in exported],
    }
    return alone(old.scenario, "replay", _CODE, options)


def alone(scenario: Scenario, entry: str, code: str, options: Mapping[str, Any]) -> Scenario:
    """Return a scenario that runs only `code`, among the same packages."""
    return replace(in_place_of(scenario, entry, options), path=_FILE, edits={_FILE: code})


def replayed(
    symptom: CallDiffers, defaults: Sequence[SetDefault] = ()
) -> tuple[CallDiffers | None, bool]:
    """Return the symptom as the replay shows it, if it does; and whether there is a replay.

    `defaults` are those that the new side's own code has been given so far.
    """
    lab, call = symptom.lab, symptom.call
    scenario = replay_of(lab, symptom.old, symptom.divergence, call)
    if scenario is None:
        return None, False
    old, new = (_running(scenario, side) for side in (symptom.old, symptom.new))
    for default in defaults:
        new = default.apply(lab, new)
    if lab.run(new).status != "ok" and (edited := _as_edited(symptom, old)):
        old, new = replace(old, scenario=edited), replace(new, scenario=edited)
    found = lab.diverge(old, new)
    if not found.old.status == found.new.status == "ok":
        return None, False
    words = "still differs" if found.differences else "agrees"
    lab.note(new, f"{call.subject} alone, on the very inputs of {old.release},", words)
    root = next((root for root in found.roots if root.subject == call.subject), None)
    if root is None:
        return None, not found.differences
    return CallDiffers(lab, old, new, root.name), True


def _running(scenario: Scenario, side: Setup) -> Setup:
    return Setup(scenario, side.environment, label=side.label).intervened(
        defaults=side.intervention.defaults, trace=side.intervention.trace
    )


def _as_edited(symptom: CallDiffers, old: Setup) -> Scenario | None:
    """Return a replay of the call with its edited parameters, which the new release accepts.

    It stands for the original only if the old release gives the same for both.
    """
    lab, backward = symptom.lab, symptom.lab.diverge(symptom.new, symptom.old)
    call = backward.olds.get(symptom.name)
    if call is None or call.api != symptom.call.api or not symptom.new.excused:
        return None
    scenario = replay_of(lab, symptom.new, backward, call)
    if scenario is None:
        return None
    control = lab.diverge(old, replace(old, scenario=scenario, excused=symptom.new.excused))
    is_same = control.new.status == "ok" and not (control.differences or control.inherited)
    return scenario if is_same else None
