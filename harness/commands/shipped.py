"""A project's saved models, as further scenarios of a command that runs its code."""

from harness.commands.scenarios import Work
from harness.models.opening import Handling, Home, handling_for
from harness.models.subject import BesideCode, Gathered, gather
from harness.study.pipeline import Study, joined, study
from harness.study.session import Session


def shipped_models(
    session: Session, work: Work, handling: Handling | None = None
) -> Gathered | None:
    """Return the models with their answers where they were saved, or None if none takes part."""
    options, models = session.options, work.chosen.models
    if not models or options.only or options.shard:
        return None
    handling, home = handling or handling_for(session.project), Home(session.project, work.pins)
    return gather(session, models, handling, home, [each.name for each in work.scenarios])


def with_models(
    session: Session, work: Work, done: Study, handling: Handling | None = None
) -> Study:
    gathered = shipped_models(session, work, handling)
    return joined(done, study(BesideCode(session, gathered), done.axis)) if gathered else done
