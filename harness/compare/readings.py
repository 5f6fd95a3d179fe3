"""Read a run's shifts as a whole: which are harmless, and which call for an alarm."""

from collections.abc import Iterator, Mapping

from harness.compare.shifts import matched_calls
from harness.compare.values import Shift
from harness.records import About, Call, Run

PREDICTING = ("labels", "clusters", "predicted", "score")
_CLUSTER_STATE = ("/cluster_centers_", "/means_")


def harmless_readings(shifts: Mapping[str, Shift], abouts: Mapping[str, About]) -> set[str]:
    """A flip or a renumbering is believed only where a model's own result shows one."""
    readings = set()
    for name, shift in shifts.items():
        about = abouts[name]
        is_basis = about.role == "fitted" and not name.endswith(("/coef_", "/dual_coef_"))
        is_table = len(about.shape) == 2 and (about.role == "transformed" or is_basis)
        if "flip" in shift.could_be and is_table:
            readings.add("flip")
        is_clustering = about.role == "clusters" or name.endswith(_CLUSTER_STATE)
        if "renumbering" in shift.could_be and is_clustering:
            readings.add("renumbering")
    return readings


def reading_of(about: About, shift: Shift, harmless: set[str]) -> str:
    if "flip" in shift.could_be & harmless and about.role not in PREDICTING:
        return "signs flipped, nothing else"
    if "renumbering" in shift.could_be & harmless and about.role != "labels":
        return "clusters renumbered, nothing else"
    return ""


def is_unused_data(shifts: Mapping[str, Shift], run: Run) -> bool:
    """Whether a data set changed only where none of the scenario's results depend on it."""
    only_data = all(name in run.about and run.about[name].role == "data" for name in shifts)
    return only_data and any(about.role != "data" for about in run.about.values())


def callouts(shifts: Mapping[str, Shift], old: Run, new: Run) -> Iterator[str]:
    calls = {call.name: call for call in old.calls}
    moved = {name: calls.get(old.about[name].call or "") for name in shifts if name in old.about}
    for name, call in moved.items():
        classes = shifts[name].classes
        is_folds = call is not None and call.parent is not None and ".score@" not in call.parent
        if call and classes and classes[0] > classes[1] == 1 and not is_folds:
            yield f"{_model_name(call, old)} now predicts one class only"
    names = {call.name for call in moved.values() if call}
    outer = {call.parent for run in (old, new) for call in run.calls if not call.converged}
    for before, after in matched_calls(old, new):
        failed = [run.release for run, call in ((old, before), (new, after)) if not call.converged]
        is_relevant = before.name in names or before.name.partition(">")[0] in names
        if failed and is_relevant and before.name not in outer:
            yield f"{after.subject} did not converge on {' or '.join(failed)}"


def _model_name(call: Call, run: Run) -> str:
    """A pipeline goes by its last step."""
    steps = [c for c in run.calls if c.parent == call.name and c.method == call.method]
    return _model_name(steps[-1], run) if call.subject == "Pipeline" and steps else call.subject
