"""Resolving around the user's own versions: only what must move moves, and only forwards."""

from dataclasses import replace

from packaging.requirements import Requirement
from packaging.version import Version

from harness.environments.plan import Target
from harness.environments.resolver import Resolver, unanswerable
from harness.environments.solver import Question, Versions
from harness.environments.uv import NoSolutionError


def resolve_keeping(
    resolver: Resolver, questions: list[Question], kept: Versions, python_is_kept: bool
) -> tuple[Target, Versions]:
    """Answer one of these questions, which differ in target, with the least change to `kept`.

    A kept Python stays even if packages must move for that. Otherwise any Python will do on
    which nothing moves.
    """
    if python_is_kept:
        attempts = [(way, question) for question in questions for way in (_unmoved, _least_moved)]
    else:
        attempts = [(way, question) for way in (_unmoved, _least_moved) for question in questions]
    failures = []
    for way, question in attempts:
        try:
            return question.target, way(resolver, question, kept)
        except NoSolutionError as error:
            if way is _least_moved:
                failures.append(error)
    raise unanswerable(questions, failures[0], " and your versions or later ones")


def _unmoved(resolver: Resolver, question: Question, kept: Versions) -> Versions:
    exact = {name: f"{name}=={version}" for name, version in kept.items()}
    return resolver.earliest(replace(question, pins=_with(question.pins, exact)))


def _least_moved(resolver: Resolver, question: Question, kept: Versions) -> Versions:
    """uv takes the lowest version only of what is asked for by name.

    A kept package that nothing needs must not be asked for, so the names are gathered as they
    turn up in the answers.
    """
    floors = {name: f"{name}>={Version(version).public}" for name, version in kept.items()}
    bounded = replace(
        question, pins=_with(question.pins, floors), preferred=question.preferred | kept
    )
    of_the_day = resolver.attempt(replace(question, deep=False)) or {}
    # One with a marker may not be wanted on this Python. If it is, it turns up in the answer.
    roots = {line.name for line in map(Requirement, question.requirements) if not line.marker}
    named = roots & kept.keys()
    while True:
        lowest = replace(
            bounded,
            day=None,
            local=True,
            lowest=True,
            requirements=(*sorted(named), *question.requirements),
            preferred=of_the_day | bounded.preferred,
        )
        versions = resolver.with_builds(resolver.solve, lowest)
        # To lack a wheel is no reason to move for a package that can be built.
        moved = {name for name in named if versions.get(name, kept[name]) != kept[name]}
        buildable = {name for name in moved if resolver.published.needs_building(name, kept[name])}
        if not buildable <= bounded.buildable:
            bounded = replace(bounded, buildable=bounded.buildable | buildable)
            continue
        if versions.keys() & kept.keys() <= named:
            settled = {name: f"{name}=={versions[name]}" for name in named if name in versions}
            versions = resolver.earliest(replace(bounded, pins=_with(bounded.pins, settled)))
        if versions.keys() & kept.keys() <= named:
            return versions
        named |= versions.keys() & kept.keys()


def _with(pins: dict[str, str], more: dict[str, str]) -> dict[str, str]:
    return pins | {name: f"{pins.get(name, '')}\n{line}" for name, line in more.items()}
