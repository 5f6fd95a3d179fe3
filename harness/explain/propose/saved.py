"""The last resort for a data set or for folds: save the old ones beside the code, and load them.

Never what a model answers: frozen answers would match, and say nothing.
"""

import ast
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.cache import digest
from harness.explain.editing.arguments import CallChange
from harness.explain.editing.changes import Change, InCode, NewFile
from harness.explain.editing.code import Span, Statement
from harness.explain.editing.modules import home_for
from harness.explain.editing.names import library
from harness.explain.editing.rewrites import Relocate
from harness.explain.moves import Claim, Edit, HandIn
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.explain.roots import site_of
from harness.explain.symptoms import CallDiffers, RecordedSymptom
from harness.records import Call, Place

_MODULE = "saved_outputs"
_LARGEST = 20_000_000  # characters of one saved file
_OF_THE_INSTALL = ("filename", "data_filename", "target_filename", "data_module")
_READER = '''\
"""Load data sets and folds as an earlier scikit-learn gave them."""

import json
from pathlib import Path

import numpy as np
from sklearn.utils import Bunch


def load_saved(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return json.loads(text, object_hook=_restore)


class SavedFolds:
    """Gives the same folds every time, and refuses data that they do not fit."""

    def __init__(self, name):
        self.name = name

    def get_n_splits(self, X=None, y=None, groups=None):
        return len(load_saved(self.name))

    def split(self, X, y=None, groups=None):
        folds = load_saved(self.name)
        rows = 1 + max(part.max() for fold in folds for part in fold)
        given = X.shape[0] if hasattr(X, "shape") else len(X)
        if given != rows:
            raise ValueError(f"{self.name} holds folds of {rows} rows, and the data has {given}.")
        return iter(folds)


def _restore(item):
    if item.keys() == {"array", "dtype", "order"}:
        return np.array(item["array"], dtype=item["dtype"], order=item["order"])
    if item.keys() == {"tuple"}:
        return tuple(item["tuple"])
    return Bunch(**item)
'''


def is_data_set(call: Call) -> bool:
    return call.module == "sklearn.datasets" and call.subject.startswith(("load_", "fetch_"))


def old_outputs(evidence: Evidence, symptom: RecordedSymptom) -> Iterator[Proposal]:
    calls = symptom.divergence.old.calls
    if isinstance(symptom, Raises) and symptom.breakage.sort in ("import", "attribute"):
        name = symptom.breakage.name
        wanted = [call for call in calls if call.subject == name and is_data_set(call)]
        claim = Claim(name, summary="Its data was saved from the baseline, beside the code.")
    elif isinstance(symptom, CallDiffers) and symptom.call.module.startswith("sklearn.datasets"):
        name = symptom.call.subject
        wanted = [call for call in calls if site_of(call) == site_of(symptom.call)]
        claim = Claim(name, "data", summary=f"{name} returns other data.")
    elif isinstance(symptom, CallDiffers) and symptom.call.method == "split":
        name = symptom.call.subject
        wanted = [
            c
            for c in calls
            if (c.subject, c.method) == (name, "split") and c.name in symptom.divergence.tainted
        ]
        says = f"{name} makes other folds of the same rows."
        claim = Claim(name, "implementation", summary=says)
    else:
        return
    changes, places = _changes(evidence, wanted) if wanted else ([], [])
    if changes:
        unused = InCode(Relocate({f"{wanted[0].module}.{name}": ""}), evidence.files)
        changes += [unused] if isinstance(symptom, Raises) else []
        claim = replace(claim, places=tuple(places))
        yield [Edit(f"what {name} gave, from a file", changes, claim, excused=["cv"])]


def _changes(evidence: Evidence, calls: Sequence[Call]) -> tuple[list[Change], list[Place]]:
    symptom = evidence.symptom
    lab, found = symptom.lab, symptom.divergence
    outputs = HandIn.from_run_of(lab, symptom.old, [call.name for call in calls], "").outputs
    sites: dict[tuple[str, Place, bool], set[str]] = {}  # what each statement got, as JSON
    for call in calls:
        outer = found.outermost(call.name)
        place = outer.configured_at if call.parent else call.place
        try:
            text = json.dumps(_plain(outputs[call.name], lab.runner.array_folders))
        except (KeyError, TypeError):
            text = ""
        subject = outer.subject if call.parent else call.method or call.subject
        if place:
            sites.setdefault((subject, place, bool(call.parent)), set()).add(text)
    folder, package = home_for(symptom.new.scenario, symptom.new.scenario.path)
    module = ".".join([*package, _MODULE])
    changes: list[Change] = []
    places = []
    for (subject, place, is_inner), (text, *others) in sites.items():
        if text and not others and len(text) <= _LARGEST:  # one file must serve every turn
            kind = "folds" if calls[0].method else subject.partition("_")[2]
            name = f"saved_{kind}_{digest(text)[:6]}.json"
            changes += [
                NewFile(f"{folder / name}", text + "\n"),
                InCode(_Load(module, subject, name, is_inner), [place]),
            ]
            places.append(place)
    return [*changes, NewFile(f"{folder / _MODULE}.py", _READER)] if changes else [], places


@dataclass(frozen=True)
class _Load:
    module: str
    subject: str
    file: str
    as_folds: bool  # for the subject's `cv`, and not in the subject's place

    def __call__(self, statement: Statement) -> Iterator[Span]:
        code = statement.code
        loaded, folds = (
            f"{library(f'{self.module}.{name}')}({code.spell(self.file)})"
            for name in ("load_saved", "SavedFolds")
        )
        for call in statement.calls(self.subject):
            if self.as_folds:
                with_folds = CallChange(values={"cv": folds}, quote=code.quote)
                yield code.replace(call, with_folds.apply(code.source(call)))
            elif self.subject == "split" and isinstance(call.func, ast.Attribute):
                yield code.replace(call.func.value, folds)
            else:
                yield code.replace(call, loaded)


def _plain(packed: Any, folders: Sequence[Path]) -> Any:
    """Turn what `probe.encoding.portable` packed into what `load_saved` reads.

    Raises:
        TypeError: It holds something else than arrays, numbers, text and their containers.
    """
    if not isinstance(packed, dict):
        return packed
    ((kind, body),) = packed.items()
    if kind == "float":
        return float(body)
    if kind in ("list", "tuple"):
        items = [_plain(item, folders) for item in body]
        return items if kind == "list" else {"tuple": items}
    if kind == "bunch":
        return {key: _plain(item, folders) for key, item in body if key not in _OF_THE_INSTALL}
    for path in (folder / f"{body}.npy" for folder in folders if kind == "array"):
        if path.exists():
            array = np.load(path, allow_pickle=False)
            order = "F" if np.isfortran(array) else "C"
            return {"array": array.tolist(), "dtype": str(array.dtype), "order": order}
    raise TypeError(kind)
