"""Where the model was saved: gather all that the target needs to rebuild it and be held to it."""

from typing import Any, Dict, List, Optional, Tuple

from .. import parts, questions, samples
from . import Obstacle, examining, twins
from .examining import Examined
from .export import Exporter, library_class

_NO_INPUTS = "no two sets of inputs were found that it answers. Give some rows with --data"


class Original:
    """A part is any estimator in the file. Those that the user can get at directly are models."""

    def __init__(self, loaded: Any, given: Dict[str, Any], exporter: Exporter, folder: str) -> None:
        self.obstacle = ""
        self._loaded = loaded
        self._exporter = exporter
        self._folder = folder
        self._inputs = {id(model): given.get(name) for name, model in parts.all_models(loaded)}
        self._outermost = {id(model) for _, model in parts.models_in(loaded)}
        self._names = _part_names(loaded)
        self._twins: List[Any] = []
        self._alike: Dict[str, Tuple[Examined, Optional[int]]] = {}

    def describe(self) -> Dict[str, Any]:
        """The tree is exported before any question, which might change a model's state."""
        root = self._exporter.add(self._loaded)
        described = {
            str(position): self._describe_part(value)
            for position, value in enumerate(list(self._exporter.objects))
            if parts.is_estimator(value) and not _is_template(value)
        }
        nodes = self._exporter.nodes
        return {"root": root, "parts": described, "twins": self._twins, "nodes": nodes}

    def _describe_part(self, part: Any) -> Dict[str, Any]:
        name = self._names.get(id(part), type(part).__name__)
        is_model = id(part) in self._inputs
        has_twins = hasattr(library_class(type(part)), "fit") and parts.has_learned(part)
        key = twins.likeness(part) if has_twins else ""
        first, number = self._alike.get(key, (None, None))
        examined = None
        if first is not None and first.draws and not is_model and parts.is_tree(part):
            examined = examining.examine_member(part, first, self._folder)
        if examined is None or not examined.leaves:
            examined = examining.examine(
                part, self._inputs.get(id(part)), not is_model, self._folder
            )
        if has_twins and first is None:
            number = self._add_twins(part, examined)
            self._alike[key] = examined, number
        if id(part) in self._outermost and questions.of(part) and not all(examined.checks.values()):
            self.obstacle = self.obstacle or str(Obstacle(_NO_INPUTS, name))
        return dict(
            examined.checks,
            name=name,
            is_model=is_model,
            kind=type(part).__name__,
            public=parts.public_members(part) if id(part) in self._names else [],
            cannot=list(questions.upkeep_problems(part)) if is_model else [],
            twins=number,
            width=examined.width,
            leaves=examined.leaves,
        )

    def _add_twins(self, part: Any, examined: Examined) -> Optional[int]:
        pair = twins.fit_originals(part, examined.draws, self._folder) if examined.draws else []
        if not pair:
            return None
        for twin in pair:
            twin.update({key: self._exporter.add(twin[key]) for key in ("model", "target")})
        self._twins.append(pair)
        return len(self._twins) - 1


def _is_template(model: Any) -> bool:
    """Whether it predicts, but was never fitted: a search or an ensemble keeps such a one."""
    has_learned = any(parts.has_learned(step) for _, step in parts.steps(model))
    # Other classes than scikit-learn's may keep what they learn under any name.
    return parts.has_method(model, "predict") and not (has_learned or samples.is_custom(model))


def _part_names(loaded: Any) -> Dict[int, str]:
    names: Dict[int, str] = {}
    for name, model in parts.models_in(loaded):
        for path, step in parts.steps(model):
            kind = type(step).__name__
            whole = name if name == kind else f"{name} ({kind})"
            names.setdefault(id(step), f"step {path!r} ({kind}) of {name}" if path else whole)
    return names
