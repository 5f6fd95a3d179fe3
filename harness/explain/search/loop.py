"""The order in which symptoms are taken."""

from collections.abc import Callable

from harness.errors import WorkError
from harness.explain.budget import OutOfTimeError
from harness.explain.finding import Blamer
from harness.explain.lab import Lab, Setup
from harness.explain.search import calls, errors, results, revision
from harness.explain.search.state import State

_MOST_ROUNDS = 150
# Each says whether it did something. Errors come first: only what lies behind one shows whether
# its remedy is right. But one that stays may follow from other numbers, so it is concluded late.
_STEPS = (
    errors.mend,
    revision.revise_for_error,
    errors.conclude_caught,
    calls.take_next,
    calls.hand_in,
    errors.conclude_last,
    results.mend,
    revision.revise,
    errors.admit_unproved,
)


def search(
    lab: Lab,
    old: Setup,
    new: Setup,
    blamer: Blamer | None,
    is_porting: bool = False,
    after_step: Callable[[State], None] = lambda _: None,
) -> State:
    """Without a `blamer`, only edits are sought. In porting, last resorts are welcome too."""
    state = State(lab, old, new, blamer, is_porting)
    try:
        for _ in range(_MOST_ROUNDS):
            found = state.divergence
            if found.new.status == "ok" and state.past_errors is None:
                state.past_errors, state.edits_past_errors = state.new, len(state.edits)
            state.tries_only_defaults = is_porting and found.only_state_differs
            if not any(step(state) for step in _STEPS):
                break
            after_step(state)
        else:
            raise OutOfTimeError
        if found.old.status != found.new.status:
            errors.conclude_ending(state)
        elif not state.tries_only_defaults:
            results.conclude(state)
    except (OutOfTimeError, WorkError) as error:
        state.give_up(str(error))
    return state
