"""Load a model file where it was saved, and say what it holds and what its models take."""

import contextlib
from typing import Any, Dict, List

from ..models import loading, parts, questions, samples
from ..observing.capture.recorder import Recorder


def run(job: Dict[str, Any], recorder: Recorder) -> List[Dict[str, Any]]:
    with recorder.pause():
        loading.enter_project(job)
        loaded = loading.load(job["options"]["file"], job)
        outermost = dict(parts.models_in(loaded))
        return [
            dict(_survey(name, model, job["arrays"]), position=at, is_inner=name not in outermost)
            for at, (name, model) in enumerate(parts.all_models(loaded))
        ]


def _survey(name: str, model: Any, folder: str) -> Dict[str, Any]:
    steps = parts.steps(model)
    ids = {id(step) for _, step in steps}
    found = {
        "name": name,
        "methods": questions.of(model),
        "is_custom": samples.is_custom(model),
        "has_learned": any(parts.has_learned(step) for _, step in steps),
        "steps": [
            {"path": path, "kind": type(step).__name__, "holds": parts.classes_inside(step, ids)}
            for path, step in steps
        ],
    }
    # An attribute can mean something else in a class of the user's. The host then asks for data.
    with contextlib.suppress(Exception):
        found.update(samples.describe(model, folder))
    return found
