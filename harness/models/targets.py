"""The stacks that saved models are tried on."""

from collections.abc import Sequence

from harness.errors import UsageError
from harness.models import stacks
from harness.models.timeline import Saved
from harness.project import Pins, find_project, read_pins
from harness.stacks import Axis, Stack
from harness.study.session import Session
from harness.study.sides import project_axis, stack_in_file


def choose_targets(session: Session, saved: Sequence[Saved]) -> Axis:
    """Return an axis that asks for `--to`, or else `-r`, or else the project's pins.

    A project that has no pins, or is still where its models were saved, gets the newest release.
    """
    options, catalogue = session.options, session.catalogue
    originals = {each.reference.release for each in saved}
    if options.from_day or options.to_day:
        raise UsageError("For a saved model, --from and --to take files. Name a release with -r.")
    if options.target_file is not None:
        target = stack_in_file(session, options.target_file)
        target = target.after(target) if target.release in originals else target
        return Axis(catalogue).asking([target])
    axis = project_axis(session, _project_pins(session))
    if options.releases is not None:
        return axis.over(catalogue.select(options.releases))
    own, latest = axis.own, catalogue.select("latest")
    if own is None:
        return axis.over(latest)
    if originals != {own.release}:
        return axis.asking([own])
    versions = dict(pin.split("==") for pin in own.pins)
    if any(stacks.misreaders(each.opened.file, versions) for each in saved):
        return axis.asking([own.after(own)])
    return axis.over(latest)


def only_target(axis: Axis) -> Stack:
    if len(axis.asked) > 1:
        raise UsageError(
            f"--migrate writes a model for one release, and {len(axis.asked)} were asked for. "
            "Name one with -r, or its pins with --to FILE."
        )
    return axis.asked[0]


def _project_pins(session: Session) -> Pins:
    """`--from` says what saved the model. A model outside any project goes by the working one's."""
    for project in (session.project, find_project([])):
        named = project.settings.from_
        pins = read_pins(project, project.root / named if named else None)
        if pins.declared:
            break
    return pins
