"""Guess at moves that might undo a symptom. A bad guess costs a run, and can prove nothing."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from harness.explain.propose import (
    arguments,
    classes,
    copying,
    defaults,
    inputs,
    names,
    operands,
    options,
    readings,
    recipes,
    saved,
    suites,
    variables,
)
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.explain.symptoms import CallDiffers, RecordedSymptom

__all__ = ["Evidence", "Proposal", "last_resorts", "propose"]

Kind = TypeVar("Kind", bound=RecordedSymptom)
# Every proposer has this signature. Each table has the likeliest and cheapest first, as later ones
# may need runs of their own to think of anything.
Proposer = Callable[[Evidence, Kind], Iterator[Proposal]]

_FOR_ERRORS: tuple[Proposer[Raises], ...] = (
    suites.fixtures_by_name,
    suites.plain_numbers,
    recipes.for_error,
    classes.stored_arguments,
    names.for_error,
    recipes.for_several_calls,
    classes.marks_of_fitting,
    classes.mixins_first,
    classes.missing_bases,
    classes.keys_through_wrapper,
    classes.wrappers_in_error,
    inputs.respellings,
    arguments.for_error,
    classes.wrappers_in_warning,
    defaults.for_error,
    options.for_error,
)
_FOR_CALLS: tuple[Proposer[CallDiffers], ...] = (
    classes.mixins_first,
    classes.missing_bases,
    defaults.for_call,
    recipes.for_call,
)
_FOR_OWN_CODE: tuple[Proposer[RecordedSymptom], ...] = (
    variables.attribute_checks,
    variables.loop_variables,
    readings.for_leads,
)
# Such errors come whatever values the code has, so it need not be run to watch them.
_OF_SPELLING = ("import", "keyword", "positional")
# These serve a patch only, as they keep old code or old data in the project.
_LAST_FOR_ERRORS: tuple[Proposer[Raises], ...] = (
    saved.old_outputs,
    recipes.last_resorts,
    copying.for_error,
)


def propose(evidence: Evidence) -> Iterator[Proposal]:
    symptom = evidence.symptom
    proposers: Sequence[Proposer[Any]] = [names.announced, *_FOR_OWN_CODE]
    if isinstance(symptom, Raises) and symptom.breakage.sort in _OF_SPELLING:
        proposers = _FOR_ERRORS
    elif isinstance(symptom, Raises):
        proposers = [*_FOR_ERRORS, *proposers, operands.conversions]
    elif isinstance(symptom, CallDiffers) and evidence.tries_only_defaults:
        proposers = [defaults.evident]
    elif isinstance(symptom, CallDiffers):
        own = _FOR_OWN_CODE if evidence.is_users(symptom.call) else ()
        proposers = [*_FOR_CALLS, names.announced, *own]
    for proposer in proposers:
        yield from proposer(evidence, symptom)


def last_resorts(evidence: Evidence) -> Iterator[Proposal]:
    symptom = evidence.symptom
    if not evidence.is_porting or (
        isinstance(symptom, CallDiffers) and evidence.tries_only_defaults
    ):
        return
    proposers: Sequence[Proposer[Any]] = [saved.old_outputs]
    if isinstance(symptom, Raises):
        proposers = _LAST_FOR_ERRORS
    for proposer in proposers:
        yield from proposer(evidence, symptom)
