"""Entries that can be settled only once all the others are known.

Every output has an entry of its own. So a value that is no output, and alone differs, had no
effect.
"""

from harness.compare.entries import EQUIVALENT, TOLD_ELSEWHERE, Entry
from harness.compare.pair import RunPair
from harness.probe import excuses
from harness.records import About, Key

_EXCUSES = {"flip": excuses.SIGN_FLIP, "renumbering": excuses.RENUMBERING}
_ROLES = {
    "flip": ("fitted", "transformed", "split"),
    "renumbering": ("fitted", "transformed", "split", "clusters", "predicted"),
}


def excuse_flips_and_renumbering(pair: RunPair, entries: dict[str, Entry]) -> dict[str, Entry]:
    """Return new entries for a model whose basis moved, and for the models that were fed by it."""
    excused = {}
    for kind, excuse in _EXCUSES.items():
        alike = {
            pair.key(name): entry.shift
            for name, entry in entries.items()
            if entry.shift and entry.shift.looks_like == kind and not pair.key(name).is_output
        }
        models = {_model(pair, k) for k in alike if _is_basis(kind, k, pair.about[k.name])}
        for key, shift in alike.items() if models else ():
            about = pair.about[key.name]
            is_own = _model(pair, key) in models
            is_fed = about.role != "predicted" and not pair.is_fed_alike(about.call or "")
            if about.role in _ROLES[kind] and (is_own or is_fed):
                excused[key.name] = Entry("excused", excuse, shift)
    return excused


def _is_basis(kind: str, key: Key, about: About) -> bool:
    if kind == "renumbering":
        return about.role == "clusters" or key.last_part in ("cluster_centers_", "means_")
    is_components = about.role == "fitted" and key.last_part not in ("coef_", "dual_coef_")
    return len(about.shape) == 2 and (is_components or about.role == "transformed")


def _model(pair: RunPair, key: Key) -> str:
    """Return the user's call that fitted the model, or else the call that the value came from."""
    call = pair.old_calls.get(key.origin)
    return (call and call.fitted_by) or key.origin


def settle_variables(pair: RunPair, entries: dict[str, Entry]) -> dict[str, Entry]:
    """A variable counts where it shows something that no other value does."""
    differing = {name: e for name, e in entries.items() if e.state != "same"}
    variables = {n: e for n, e in differing.items() if pair.key(n).channel == "variable"}
    if not variables:
        return {}
    others = {name: e for name, e in differing.items() if name not in variables}
    told = [_values(pair, name) for name in others]
    is_equivalent = any(entry.reason in EQUIVALENT for entry in others.values())
    has_moved = is_equivalent or any(e.is_change or e.state == "unstable" for e in others.values())
    settled = {}
    for name, entry in variables.items():
        if entry.state == "excused":
            continue
        is_rearranged = is_equivalent and entry.shift is not None and bool(entry.shift.looks_like)
        if is_rearranged or _values(pair, name) in told:
            settled[name] = TOLD_ELSEWHERE
        elif any(run.about[name].is_intermediate for run in pair.runs_with(name)):
            if pair.rules.across_edits and not _outlasts_a_fix(pair, entry):
                settled[name] = Entry("excused", excuses.EDIT)
            elif has_moved or entry.state == "unstable":  # what it led to is compared
                settled[name] = TOLD_ELSEWHERE
    return settled


def _outlasts_a_fix(pair: RunPair, entry: Entry) -> bool:
    """A fix may take another way to a result. It must not leave other cells in the same table."""
    shift = entry.shift
    has_other_cells = shift is not None and shift.total > 1 and not shift.looks_like
    return has_other_cells and not pair.rules.is_edited_by_user


def _values(pair: RunPair, name: str) -> tuple[object, object]:
    return pair.old.values.get(name), pair.new.values.get(name)


def excuse_what_had_no_effect(pair: RunPair, entries: dict[str, Entry]) -> dict[str, Entry]:
    """Return new entries if only data sets differ, or errors that the code was ready for."""
    changed = {name: entry for name, entry in entries.items() if entry.is_change}
    about, calls = pair.about, pair.old_calls | pair.new_calls
    data = {name for name in changed if name in about and about[name].role == "data"}
    errors = {name for name in changed if name in about and about[name].excuse == excuses.FALLBACK}
    if errors:
        errors.update(name for name in changed if name in calls and calls[name].raised)
    has_results = any(
        each.role != "data" and pair.key(name).channel != "variable" for name, each in about.items()
    )
    if changed.keys() != data | errors or not has_results:
        return {}
    excused = {name: Entry("excused", excuses.UNUSED_DATA, changed[name].shift) for name in data}
    return excused | dict.fromkeys(errors, Entry("excused", excuses.FALLBACK))
