"""Run one call alone, on both releases, with exactly the inputs that the old one gave it."""

from dataclasses import replace

from harness.explain.case import Case
from harness.explain.lab import Setup
from harness.explain.roots import Divergence
from harness.records import Place

_FILE = "_harness_replay.py"
_CODE = """\
from _harness_replayed import calls, parameters, subject
target = subject if parameters is None else subject(**parameters)
for method, args, kwargs in calls():
    output = getattr(target, method)(*args, **kwargs)
    if method == "split":
        list(output)
"""


def replayed(case: Case) -> tuple[Case | None, bool]:
    """The replay's own case, if it differs too; and whether the call could be replayed at all."""
    call, fit = case.call, case.fits[0]
    # Pins on the models inside it would be lost, and so would a fit that went on in steps.
    is_alone = not any(c.method != "predict" for c in case.divergence.children(fit.name))
    if not is_alone or not call.module.startswith("sklearn.") or fit.fitted_by:
        return None, False
    names = tuple(dict.fromkeys([fit.name, call.name]))
    exported = case.lab.outcome(case.old.intervened(export_inputs=names)).exported
    if not all(name in exported for name in names):
        return None, False
    methods = [case.divergence.olds[name].method for name in names]
    options = {
        "module": call.module,
        "subject": call.subject,
        "calls": [[method, exported[name]] for method, name in zip(methods, names, strict=True)],
    }
    scenario = replace(
        case.old.scenario,
        entry="replay",
        path=_FILE,
        options=options,
        edits={_FILE: _CODE},
        original_lines={},
    )

    def side(setup: Setup) -> Setup:
        """Earlier pins on this call move to the replay's own statement."""
        site = Place(_FILE, 2 if call.method else 4)
        pins = [
            p for p in setup.intervention.pins if (p.subject, p.place) == (call.subject, case.site)
        ]
        moved = tuple(replace(pin, place=site) for pin in pins)
        return Setup(scenario, setup.environment).intervened(pins=moved)

    old, new = side(case.old), side(case.new)
    found = Divergence(case.lab.run(old), case.lab.run(new), case.lab.comparer)
    if not found.old.status == found.new.status == "ok":
        return None, False
    words = "still differs" if found.roots else "agrees"
    case.lab.note(new, f"{call.subject} alone, on the very inputs of {old.release},", words)
    return (Case(case.lab, old, new, found.roots[0].name) if found.roots else None), True
