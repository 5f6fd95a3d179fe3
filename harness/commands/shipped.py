"""A project's saved models, as further scenarios of a command that has run its code."""

from harness.commands.scenarios import Work
from harness.models.opening import Handling, handling_for
from harness.models.subject import study_beside_code
from harness.study.pipeline import Study, joined
from harness.study.session import Session


def with_models(
    session: Session, work: Work, done: Study, handling: Handling | None = None
) -> Study:
    options, models = session.options, work.chosen.models
    if not models or options.only or options.shard:
        return done
    handling = handling or handling_for(session.project)
    return joined(done, study_beside_code(session, done, models, handling, work.pins))
