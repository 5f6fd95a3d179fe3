"""The global random generators, which must not carry one test's draws into the next one."""

import random
from typing import Any, Tuple

import numpy as np

State = Tuple[Any, Any]

_SEED = 20170811  # not one that a project would pick, so that its own seeding shows


def seed() -> State:
    random.seed(_SEED)
    np.random.seed(_SEED)
    return state()


def state() -> State:
    kind, key, *rest = np.random.get_state()
    return random.getstate(), (kind, tuple(key.tolist()), *rest)  # type: ignore[attr-defined]


def restore(saved: State) -> None:
    random.setstate(saved[0])
    np.random.set_state(saved[1])
