"""The Python and the packages that a day had."""

import datetime
from dataclasses import replace

from harness.environments.plan import Target
from harness.environments.platforms import minor_number
from harness.environments.resolver import Resolver
from harness.environments.solver import Question, Versions
from harness.environments.uv import NoSolutionError


def python_of(day: datetime.date) -> int:
    """Return the newest minor that had been out for half a year, and so had wheels.

    3.7 came out in June 2018, 3.8 in October 2019, and one more has come each October since.
    """
    if day < datetime.date(2020, 4, 15):
        return 7 if day.year >= 2019 else 6
    return day.year - (2012 if (day.month, day.day) >= (4, 15) else 2013)


def by_nearness(targets: list[Target], day: str) -> list[Target]:
    """Return the day's own Python first, then the earlier ones, and last the later ones."""
    own = python_of(datetime.date.fromisoformat(day))

    def distance(target: Target) -> tuple[bool, int]:
        minor = minor_number(target.python)
        return minor > own, abs(minor - own)

    return sorted(targets, key=distance)


def resolve_on_day(
    resolver: Resolver, questions: list[Question], python_is_kept: bool
) -> tuple[Target, Versions]:
    """Answer the first of these questions, which differ in target, that the day itself can.

    A kept Python, which is the first, gives way to a later one that has newer packages.
    """
    if python_is_kept:
        questions = _from_first_current(resolver, questions)
    for question in questions:
        try:
            resolver.with_builds(resolver.solve, question)
            return question.target, resolver.earliest(question)
        except NoSolutionError:
            continue
    return resolver.extend(questions)


def _from_first_current(resolver: Resolver, questions: list[Question]) -> list[Question]:
    """Drop the Pythons that are too old for the day's versions of what is asked for by name."""
    day = questions[0].day
    assert day is not None
    existing = [each for each in questions if minor_number(each.target.python) <= python_of(day)]
    newest = resolver.attempt(replace(existing[-1], deep=False)) if existing[1:] else None
    for index, question in enumerate(existing if newest else ()):
        found = resolver.attempt(replace(question, deep=False))
        if newest and found and newest.items() <= found.items():
            return questions[index:]
    return questions
