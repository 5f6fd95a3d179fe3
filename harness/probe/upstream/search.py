"""Find the functions whose old code gives a call its old result. The host then proves it."""

import contextlib
import time
from typing import Any, Container, Dict, List, Optional, Sequence

from .releases import counterparts, short_name
from .repeating import RepeatableCall, Result, agree
from .swaps import Swap, Swapper, differ

# Nearly every call runs these, and nearly every release changes them, to no effect.
_PLUMBING = (
    "sklearn.base:",
    "sklearn._config:",
    "sklearn.utils.validation:",
    "sklearn.utils._array_api:",
    "sklearn.utils._param_validation:",
    "sklearn.utils._tags:",
    "sklearn.utils._set_output:",
    "sklearn.utils._metadata_requests:",
)
_FEWEST_NAMES = 6  # any two tiny functions look alike


def is_plumbing(name: str) -> bool:
    return name.startswith(_PLUMBING)


class Search:
    def __init__(
        self, call: RepeatableCall, wanted: Result, swapper: Swapper, seconds: float
    ) -> None:
        self._call = call
        self._wanted = wanted  # the parts of the old result that moved
        self._swapper = swapper
        self._deadline = time.process_time() + seconds  # the machine's load has no say

    def candidates(self, old_ran: Sequence[str], new_ran: Dict[str, List[str]]) -> List[Swap]:
        """Return the functions that ran on both sides and differ, the innermost first."""
        old, new = self._swapper.old.functions, self._swapper.new.functions
        olds = [name for name in old_ran if name in old]
        pairs = counterparts(list(new_ran), olds)
        gone = {name: old[name] for name in olds if name not in pairs.values()}
        pairs.update(_renamed({name: new[name] for name in new_ran if name not in pairs}, gone))
        # Two functions that both releases have are no versions of each other. Their caller changed.
        both = set(map(short_name, old)) & set(map(short_name, new))
        swaps = [
            Swap(now, was)
            for now, was in pairs.items()
            if not _are_two_of(both, now, was) and differ(old[was], new[now])
        ]
        return sorted(swaps, key=lambda swap: (is_plumbing(swap.new), -len(new_ran[swap.new])))

    def bypassed(self, old_ran: Sequence[str], new_ran: Container[str]) -> List[Swap]:
        """Return the changed functions that only old code calls, though both releases have them."""
        old, new = self._swapper.old.functions, self._swapper.new.functions
        names = [name for name in old_ran if name in old and name in new and name not in new_ran]
        return [Swap(name, name) for name in names if differ(old[name], new[name])]

    def one_of(self, swaps: Sequence[Swap]) -> Optional[List[Swap]]:
        return next(([swap] for swap in swaps if self._restores([swap])), None)

    def fewest_of(self, swaps: Sequence[Swap]) -> Optional[List[Swap]]:
        """Return swaps that restore the result only together, as for a changed interface."""
        particular = [swap for swap in swaps if not is_plumbing(swap.new)]
        groups = [particular, list(swaps), *(_without(particular, swap) for swap in particular)]
        needed = next((group for group in groups if group[1:] and self._restores(group)), None)
        for swap in reversed(needed or []):
            assert needed is not None
            if self._restores(_without(needed, swap)):
                needed = _without(needed, swap)
        return None if self._is_late() else needed

    def _is_late(self) -> bool:
        return time.process_time() > self._deadline

    def _restores(self, swaps: Sequence[Swap]) -> bool:
        if self._is_late() or not swaps:
            return False
        # Old code among new code can fail in any way, which only rules the swap out.
        with contextlib.suppress(Exception):
            steps = self._call.copied_steps()
            with self._swapper.install(swaps):
                if self._call.model is not None:
                    self._swapper.construct_again(swaps, steps[0][1][0])
                result = self._call.result(steps)
            return all(agree(mark, result.get(path)) for path, mark in self._wanted.items())
        return False


def _renamed(added: Dict[str, Any], gone: Dict[str, Any]) -> Dict[str, str]:
    """Pair each new function with an old one that uses mostly the same names."""

    def likeness(first: Any, second: Any) -> float:
        one, other = ({*f.__code__.co_names, *f.__code__.co_varnames} for f in (first, second))
        return len(one & other) / max(len(one | other), _FEWEST_NAMES)

    pairs = {}
    for name, function in added.items():
        likest = max(((likeness(function, was), key) for key, was in gone.items()), default=None)
        if likest is not None and likest[0] > 0.5:
            pairs[name] = likest[1]
    return pairs


def _are_two_of(names: Container[str], first: str, second: str) -> bool:
    one, other = short_name(first), short_name(second)
    return one != other and one in names and other in names


def _without(swaps: Sequence[Swap], left_out: Swap) -> List[Swap]:
    return [swap for swap in swaps if swap != left_out]
