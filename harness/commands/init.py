"""`harness init`: settings, a release to start from, and the workflows.

It only ever creates a file or adds to the end of one.
"""

import importlib.metadata
import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from harness.commands.choosing import Chosen, chosen, what_was_found
from harness.commands.scenarios import programs_of
from harness.errors import UsageError
from harness.gate import accepted, workflow
from harness.gate.origin import given_origin, installed_origin
from harness.project import Project, find_project, read_pins
from harness.project.finder.files import own_files
from harness.project.reading import lookup, parse_toml, read_pyproject_in
from harness.project.scripts import SUFFIXES
from harness.releases import Catalogue, Release
from harness.releases.release import PROJECT
from harness.study.baseline import own_release
from harness.study.options import Options
from harness.study.session import Session
from harness.text import listing


def init(
    paths: Sequence[Path] = (),
    release: str | None = None,
    install_from: str | None = None,
    modules: Sequence[str] = (),
    commands: Sequence[str] = (),
    pytest: bool = False,
) -> list[str]:
    """Return what was done and what is left to do, a sentence each."""
    project = find_project(paths)
    root = project.root
    repository = next((up for up in (root, *root.parents) if (up / ".git").exists()), root)
    options = Options(modules=tuple(modules), commands=tuple(commands), pytest=pytest)
    own = chosen(project, options, paths)
    named = _to_check(project, paths, options, own)
    lines = [f"{key} = {_array(texts)}" for key, texts in named.items() if texts]
    if own.found:
        lines.append("found = true")
    addition = _settings_to_add(root / "pyproject.toml", lines) if lines else None
    in_settings = addition is not None or named == _in_settings(project)
    origin = (
        installed_origin(repository)
        if install_from is None
        else given_origin(install_from, repository)
    )
    # Where the settings cannot hold what was found, each check finds it again.
    arguments = [] if in_settings or own.found else _as_arguments(named)
    folder = root.relative_to(repository).as_posix()
    workflows = {workflow.PATH: workflow.render_workflow(origin, arguments, folder)}
    if any(named.values()) or own.models:
        workflows[workflow.PULL_REQUEST_PATH] = workflow.render_workflow(
            origin, arguments, folder, is_for_pull_requests=True
        )

    # This is the last step that can refuse, and the first to write.
    told = [_settle_start(project, release, own)]
    if own.found:
        told += what_was_found(root, own.found)[1]
    if addition is not None:
        with (root / "pyproject.toml").open("ab") as file:
            file.write(addition)
        told.append(f"Added [tool.harness] to pyproject.toml, with {listing(lines)}.")
    elif not in_settings:
        told.append(f"Left pyproject.toml as it is. Add {listing(lines)} to its settings.")
    if not (any(named.values()) or own.models):
        told.append(
            "Nothing here uses scikit-learn or another numeric library. Until something does, "
            "only the bundled scenarios are checked."
        )
    return told + _write_workflows(repository, workflows, origin)


def _to_check(
    project: Project, paths: Sequence[Path], options: Options, own: Chosen
) -> dict[str, list[str]]:
    """Return the paths, modules and commands to check, in the form that the settings have."""
    root, modules, commands = project.root, list(options.modules), list(options.commands)
    if not (paths or modules or commands or options.pytest) and any(_in_settings(project).values()):
        return _in_settings(project)
    if own.found is None:
        programs_of(Session(project, options), read_pins(project), own)  # refuses what cannot run
    if (modules or commands) and Path.cwd().resolve() != root:
        raise UsageError(f"The settings' modules and commands run in {root}. Name them from there.")
    scripts = [_from_root(root, path) for path in own.paths]
    if own.found:
        commands = list(own.commands)
        # A script in the settings runs in the root, and a notebook in its own folder.
        for path, folder in own.found.scripts.items():
            if folder != root and path.suffix == ".py":
                scripts.remove(_from_root(root, path))
                start = shlex.quote(_from_root(root, folder))
                commands.append(f"cd {start} && python {shlex.quote(_from_root(folder, path))}")
    if own.found or options.pytest:
        words = ([_from_root(root, path) for path in call.paths] for call in own.tests)
        commands += [shlex.join(["python", "-m", "pytest", *each]) for each in words]
    return {"paths": scripts, "modules": modules, "commands": commands}


def _from_root(root: Path, path: Path) -> str:
    """A script that is a link keeps its own name."""
    real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return real.relative_to(root).as_posix()


def _in_settings(project: Project) -> dict[str, list[str]]:
    settings = project.settings
    return {"paths": settings.paths, "modules": settings.modules, "commands": settings.commands}


def _as_arguments(named: dict[str, list[str]]) -> list[str]:
    return [
        *(f"./{path}" for path in named["paths"]),
        *(word for module in named["modules"] for word in ("-m", module)),
        *(f"--command={line}" for line in named["commands"]),
    ]


def _settings_to_add(file: Path, lines: list[str]) -> bytes | None:
    """Return what to append; None if there are settings, or if the file cannot take them."""
    if lookup(read_pyproject_in(file.parent), "tool", "harness") is not None:
        return None
    before = file.read_bytes() if file.exists() else b""
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    gap = b""
    if before:
        gap = newline if before.endswith(b"\n") else newline * 2
    addition = gap + newline.join([b"[tool.harness]", *(line.encode() for line in lines), b""])
    try:
        parse_toml((before + addition).decode("utf-8-sig"))
    except ValueError:  # `tool = { ... }` cannot be extended
        return None
    return addition


def _array(texts: list[str]) -> str:
    return json.dumps(texts, ensure_ascii=False)


def _settle_start(project: Project, spec: str | None, own: Chosen) -> str:
    session, file = Session(project, Options()), project.root / accepted.NAME
    pins = read_pins(project)
    pinned, recorded = own_release(session, pins), accepted.read_accepted(file).release
    if start := (pinned.version if pinned else recorded):
        source = pins.file.name if pinned and pins.file else file.name
        if spec is not None and _one(session.catalogue, spec).version != start:
            raise UsageError(f"{source} says {start}, so checks start there. Edit it, or drop -r.")
        return f"Checks start from scikit-learn {start}, as {source} says."
    if spec is not None:
        release, why = _one(session.catalogue, spec), "as given"
    elif own.found and PROJECT not in pins.declared and not _mentions_scikit_learn(project):
        return "Checks start from the project's pins, or else from the day of its code."
    else:
        release, why = _presumed(session.catalogue)
    if file.exists():
        return f'Left {file.name} as it is. Add release = "{release}" below its `format`.'
    accepted.add_accepted(file, release.version)
    return f"Wrote {file.name}: checks start from scikit-learn {release}, {why}."


def _mentions_scikit_learn(project: Project) -> bool:
    code = (file for file in own_files(project) if file.suffix.lower() in SUFFIXES)
    return any(b"sklearn" in file.read_bytes() for file in code if file.is_file())


def _one(catalogue: Catalogue, spec: str) -> Release:
    release, *others = catalogue.select(spec)
    if others:
        raise UsageError(f"-r {spec} names several releases. Name the one that you use today.")
    return release


def _presumed(catalogue: Catalogue) -> tuple[Release, str]:
    try:
        return catalogue.exact(importlib.metadata.version(PROJECT)), "which is installed here"
    except (importlib.metadata.PackageNotFoundError, UsageError):
        return _one(catalogue, "latest"), "the newest. If you use another, put it there"


def _write_workflows(repository: Path, texts: dict[Path, str], origin: str | None) -> list[str]:
    told, written = [], []
    for path, text in texts.items():
        (repository / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (repository / path).open("xb") as file:
                file.write(text.encode())
            written.append(path.as_posix())
        except FileExistsError:
            told.append(f"Left {path.as_posix()} as it is. Delete it to have it written again.")
    if written and origin is not None:
        told.append(f"Wrote {listing(written)}. The harness is installed there from {origin}.")
    elif written:
        told.append(
            f"Wrote {listing(written)}. This copy of the harness came from a place that GitHub "
            "cannot reach, so a workflow fails until it has an address that pip can install it "
            "from. Write that as SOURCE in the workflows, or set the repository variable "
            f"{workflow.SOURCE_VARIABLE}, which pull requests from forks do not get."
        )
    return told
