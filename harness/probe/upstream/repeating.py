"""Make one call of the script again and again, each time on copies of its inputs."""

import copy
import importlib
import inspect
from typing import Any, Dict, List, Optional, Tuple

from ..encoding import arrays
from ..encoding.leaves import leaves
from ..encoding.values import Opaque

Step = Tuple[str, Tuple[Any, ...], Dict[str, Any]]  # a method's name, and its arguments
Mark = List[Any]  # a digest; for floats also the shape, sketch and precision
Result = Dict[str, Mark]  # by the path of each part, such as "/coef_"

_CLOSE = {8: 1e-8, 4: 1e-6}  # relative to the norm, by the size of a float


class RepeatableCall:
    """A function's call, or a method's, perhaps after the fit that it depends on."""

    def __init__(self, module: str, subject: str) -> None:
        self._module = module
        self._subject = subject
        self.steps: List[Step] = []
        self._generator_states: List[Any] = []

    def add_step(self, method: str, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        """Keep a call's inputs. `method` is empty for a function; otherwise `args[0]` is `self`."""
        import numpy as np

        self.steps.append(copy.deepcopy((method, args, kwargs)))
        self._generator_states.append(np.random.get_state())

    @property
    def function(self) -> Any:
        return getattr(importlib.import_module(self._module), self._subject)

    @property
    def model(self) -> Any:
        """The object whose methods are called; None for a function."""
        method, args, _ = self.steps[0]
        return args[0] if method else None

    def copied_steps(self) -> List[Step]:
        return copy.deepcopy(self.steps)

    def result(self, steps: List[Step]) -> Result:
        """Make the calls, which uses `steps` up, and return what the last one gave or fitted."""
        return {
            leaf.path: mark(leaf.value)
            for part in self._outputs(steps)
            for leaf in leaves(part)
            if not isinstance(leaf.value, Opaque)
        }

    def _outputs(self, steps: List[Step]) -> List[Any]:
        import numpy as np

        for (method, args, kwargs), state in zip(steps, self._generator_states):
            np.random.set_state(state)
            if not method:
                output = self.function(*args, **kwargs)
                return [{"first": next(output)} if inspect.isgenerator(output) else output]
            model = steps[0][1][0]
            output = getattr(model, method)(*args[1:], **kwargs)
        if method == "split":
            return [[np.concatenate([np.ravel(rows) for rows in fold]) for fold in output]]
        return [model, output] if "fit" in method and output is not model else [output]


def mark(value: Any) -> Mark:
    array = arrays.canonical(value)
    if array.dtype.kind != "f":
        return [arrays.digest(array)]
    return [arrays.digest(array), str(array.shape), arrays.sketch(array), array.itemsize]


def agree(first: Optional[Mark], second: Optional[Mark]) -> bool:
    """Whether two values are the same but for rounding."""
    if first is None or second is None:
        return False
    if first[0] == second[0]:
        return True
    if len(first) == 1 or first[1:2] != second[1:2]:
        return False
    allowed = _CLOSE.get(min(first[3], second[3]), 0) * max(first[2][0], second[2][0])
    return all(abs(a - b) <= allowed for a, b in zip(first[2], second[2]))
