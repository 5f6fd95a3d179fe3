"""Which scenarios a command runs, and on which releases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import SpecifierSet

from harness.commands.session import Session
from harness.project import Pins, Project, find_scripts, read_pins
from harness.releases import Release
from harness.running import Scenario, script_scenario

_PACKAGE = Path(__file__).resolve().parent.parent


def bundled_folder() -> Path:
    installed = _PACKAGE / "_scenarios"
    return installed if installed.is_dir() else _PACKAGE.parent / "scenarios"


def chosen_paths(session: Session, paths: Sequence[Path]) -> list[Path]:
    """Empty for the bundled scenarios."""
    project = session.project
    return list(paths) or [project.root / path for path in project.settings.paths]


def load_scenarios(
    session: Session, paths: Sequence[Path]
) -> tuple[list[Scenario], Release | None]:
    """The scenarios, and the release that their project is on, if it pins one."""
    options, paths = session.options, chosen_paths(session, paths)
    if paths:
        project, pins = session.project, read_pins(session.project, options.pins_file)
    else:
        project = Project(bundled_folder())
        pins = read_pins(session.project, options.pins_file) if options.pins_file else Pins()
    pinned = pinned_release(session, pins)
    session.catalogue.notes += [note for note in pins.notes if note not in session.catalogue.notes]
    flags = [part for requirement in options.extra for part in ("--with", requirement)]
    scenarios = []
    for path in find_scripts(paths or [project.root]):
        scenario = script_scenario(
            path,
            project,
            pins,
            extra=options.extra,
            arguments=options.arguments,
            self_contained=not paths,
        )
        command = ("harness", "run", *([scenario.path] if paths else []), *flags)
        command += ("--", *options.arguments) if options.arguments else ()
        scenarios.append(with_pins(session, replace(scenario, command=command), pins, pinned))
    repeated = {name for name, count in Counter(s.name for s in scenarios).items() if count > 1}
    return [replace(s, name=s.path) if s.name in repeated else s for s in scenarios], pinned


def pinned_release(session: Session, pins: Pins) -> Release | None:
    """A range counts as a pin if it keeps the project from the newest release."""
    catalogue = session.catalogue
    if pins.scikit_learn:
        return catalogue.exact(pins.scikit_learn)
    allowed = [r for r in catalogue.known if r.version in SpecifierSet(pins.scikit_learn_specifier)]
    return allowed[-1] if allowed and allowed[-1] != catalogue.known[-1] else None


def with_pins(session: Session, scenario: Scenario, pins: Pins, pinned: Release | None) -> Scenario:
    """On its own release a project runs as it does today, with its other pins too."""
    if pinned is None:
        return scenario
    pythons = session.runner.environments.pythons(pinned)
    needs = replace(
        scenario.needs,
        pins=tuple(f"{name}=={version}" for name, version in sorted(pins.exact.items())),
        python=pins.python if pins.python in pythons else None,
    )
    return replace(scenario, needs_on={pinned.version: needs})


def choose_releases(session: Session, pinned: Release | None) -> list[Release]:
    catalogue, spec = session.catalogue, session.options.releases
    if spec is not None:
        return catalogue.select(spec)
    if pinned is None:
        return catalogue.defaults(look=True)
    return sorted({pinned, *catalogue.select("latest")})
