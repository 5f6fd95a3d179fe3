"""The three stages of carrying a model. They share a folder, and each returns a report.

A report's `obstacle` is empty unless the model cannot be carried.
"""

import contextlib
import importlib
import json
import os
import pickle
import sys
import warnings
from typing import Any, Dict, Iterator, List, Optional

from .. import parts, questions
from . import Obstacle, checks, places
from .estimators import Carrier
from .export import Exporter
from .original import Original
from .stored import Store

Report = Dict[str, Any]

_DEEPEST_CALLS = 20000


def export(loaded: Any, folder: str, given: Dict[str, Any]) -> Report:
    """Write the model, its twins and its answers. `given` has the user's inputs by model name."""
    os.makedirs(folder, exist_ok=True)
    with _quietly(), open(os.path.join(folder, "arrays"), "wb") as arrays:
        original = Original(loaded, given, Exporter(arrays), folder)
        _write(folder, "exported", original.describe())
    return {"obstacle": original.obstacle}


def rebuild(
    folder: str, path: str, joblib_compression: Optional[Any], is_skops: bool = False
) -> Report:
    """Write the target's model to `path`: with skops, with joblib, or else with pickle."""
    exported = _read(folder, "exported")
    with _quietly(), open(os.path.join(folder, "arrays"), "rb") as arrays:
        store = Store(exported["nodes"], arrays, Carrier(exported, folder).carry)
        try:
            model = store.value(exported["root"])
        except Obstacle as error:
            return {"obstacle": str(error)}
        ways = places.ways_to_estimators(model)
        made = {int(position): part for position, part in exported["parts"].items()}
        kept = [
            dict(part, way=ways[id(store.made[position])])
            for position, part in made.items()
            if position in store.made and id(store.made[position]) in ways
        ]
        models = sum(bool(part["is_model"]) for part in made.values())
        if sum(bool(part["is_model"]) for part in kept) < models:
            return {"obstacle": "one of its models could not be found again after rebuilding"}
        _write(folder, "kept", kept)
        types = []
        if is_skops:
            import skops.io

            skops.io.dump(model, path)
            types = skops.io.get_untrusted_types(file=path)
        else:
            _dump(model, path, joblib_compression)
    return {"obstacle": "", "remarks": list(dict.fromkeys(store.remarks)), "types": types}


def prove(loaded: Any, folder: str) -> Report:
    """Hold each part of the written model to all of the original's answers, the innermost first."""
    kept: List[Dict[str, Any]] = _read(folder, "kept")
    remarks = []
    with _quietly():
        for part in sorted(kept, key=lambda part: -len(part["way"])):
            model = places.follow(loaded, part["way"])
            problem = checks.first_problem(model, part["proof"] + part["search"], folder)
            failing = questions.upkeep_problems(model) if part["is_model"] else {}
            for action in failing.keys() - set(part["cannot"]):
                problem = problem or f"`{action}` raises {failing[action]}"
            if problem:
                return {"obstacle": str(Obstacle(problem, part["name"]))}
            lost = [f"`{name}`" for name in part["public"] if not parts.has_member(model, name)]
            if lost:
                remarks.append(f"{part['kind']} no longer has {', '.join(lost)}.")
    return {
        "obstacle": "",
        "remarks": list(dict.fromkeys(remarks)),
        "parts": sum(bool(part["proof"]) for part in kept),
        "answers": sum(len(c["answers"]) for part in kept for c in part["proof"] + part["search"]),
        "leaves": sum(part["leaves"] for part in kept),
    }


def serve(folder: str) -> Report:
    """Have MLflow load the folder, and answer the folder's own example by its signature."""
    with _quietly():
        model = importlib.import_module("mlflow.pyfunc").load_model(folder)
        example = model.metadata.load_input_example(folder)
        if example is not None:
            model.predict(example)
    return {"obstacle": ""}


def _dump(model: Any, path: str, joblib_compression: Optional[Any]) -> None:
    if joblib_compression is None:
        with open(path, "wb") as file:
            pickle.dump(model, file, pickle.HIGHEST_PROTOCOL)
    else:
        import joblib

        with open(path, "wb") as file:
            joblib.dump(model, file, (joblib_compression, 3) if joblib_compression else 0)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Made-up data draws warnings that say nothing of the model. Linked nodes need a deep stack."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEPEST_CALLS))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _write(folder: str, name: str, content: Any) -> None:
    with open(os.path.join(folder, name + ".json"), "w", encoding="utf-8") as file:
        file.write(json.dumps(content))


def _read(folder: str, name: str) -> Any:
    with open(os.path.join(folder, name + ".json"), encoding="utf-8") as file:
        return json.load(file)
