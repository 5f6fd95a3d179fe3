"""Make a scenario of a user's script or notebook."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.cache import digest, sha256
from harness.environments import Needs
from harness.errors import UsageError
from harness.project import Cell, Pins, Project, Source, read_source, script_needs
from harness.project.commands import console_scripts, module_by_itself, reach_of
from harness.project.needs.scan import scan_source
from harness.running.commands import Started, packaged_folders
from harness.running.preload import Preload, plan_preload
from harness.running.scenario import Scenario

_STARTS_PROCESSES = {"subprocess", "system", "popen"}


def script_scenario(
    path: Path,
    project: Project,
    pins: Pins,
    *,
    extra: Sequence[str] = (),
    arguments: Sequence[str] = (),
    self_contained: bool = False,
    module: str = "",
    folder: Path | None = None,
) -> Scenario:
    """Run the file in `folder`, or else in the working directory; as the `module`, if one is given.

    A `self_contained` script reads nothing but its own code, so its results can be reused.
    """
    root = project.root
    relative = path.relative_to(root).as_posix()
    source = read_source(path)
    working = folder or Path.cwd().resolve()
    if source.is_notebook or self_contained or not working.is_relative_to(root):
        working = path.parent
    module = module or module_by_itself(source, root)
    needs = script_needs(_importing(module, path, source), project, pins, extra)
    launched = {} if self_contained else console_scripts(packaged_folders(root, pins))
    reach = reach_of(_started_by(source, working), root, working, launched)
    started = Started(reach, project, pins, extra)
    local = {
        file.stem: (file.relative_to(root).as_posix(), read_source(file).cells[0].code)
        for file in needs.local_files
        if file.parent == path.parent
    }
    preload = plan_preload(relative, [(cell.number, cell.code) for cell in source.cells], local)
    # A project module named like a library must not lose to a preloaded one.
    # Nor may one come before a package's `__init__.py`, which may set variables for it.
    if module or any(name in sys.stdlib_module_names for name in local):
        preload = Preload()

    declared = () if self_contained else project.settings.inputs.get(relative)
    reuse_key = None
    if declared is not None:
        files = {path, *needs.local_files, *_inputs(root, relative, declared)}
        files.update(root / file for file in started.files)
        reuse_key = digest(sorted((f.relative_to(root).as_posix(), sha256(f)) for f in files))
    search_paths = [*needs.search_paths, *started.search_paths]
    if module:  # the working directory, as `python -m` has it, and the file's, as a script has
        search_paths += started.relative([working, path.parent])
    return Scenario(
        name=module.removesuffix(".__main__") or path.stem,
        root=root,
        path=relative,
        title=source.title,
        notes=tuple(note for cell in source.cells for note in cell.skipped),
        gaps=tuple(
            f"has a step that no run does: {note}" for cell in source.cells for note in cell.unrun
        ),
        module=module,
        files=tuple(started.relative(needs.local_files) if module else ()) + started.files,
        options={"console_scripts": launched, "words": reach.words},
        folder=working.relative_to(root).as_posix(),
        arguments=tuple(arguments),
        search_paths=tuple(dict.fromkeys(search_paths)),
        needs=Needs(requirements=tuple(sorted({*needs.requirements, *started.requirements}))),
        imports=needs.imports | started.imports,
        pins=pins,
        preload=preload,
        reuse_key=reuse_key,
    )


def _importing(module: str, path: Path, source: Source) -> Source:
    """Return what to scan. A module is reached from above its packages, and through them."""
    if not module:
        return source
    top = path.parents[module.count(".")]
    return Source(top / "-m", [Cell(None, f"__import__({module!r})")])


def _started_by(source: Source, working: Path) -> str:
    """Return, as shell lines, the script's texts that may be programs which it starts."""
    scan = scan_source(source)
    if _STARTS_PROCESSES.isdisjoint({*scan.names, *(n.partition(".")[0] for n in scan.imports)}):
        return ""
    lines = []
    for text in sorted(scan.strings):
        if re.fullmatch(r"[\w./-]+\.py", text):
            beside = os.path.relpath(source.path.parent / text, working)
            lines += [f"python {text}", f"python {shlex.quote(beside)}"]
        elif re.match(r"(python3?|make|\*) [^'\"]*$", text):  # `*` is the field of an f-string
            lines.append(re.sub(r"^\*", "python", text))
    return "\n".join(lines)


def _inputs(root: Path, script: str, patterns: Iterable[str]) -> list[Path]:
    files = []
    for pattern in patterns:
        found = [
            p for match in root.glob(pattern) for p in (match, *match.rglob("*")) if p.is_file()
        ]
        if not found:
            raise UsageError(
                f"[tool.harness.inputs] lists {pattern!r} for {script}, but no file matches it. "
                "Patterns are relative to the project's root."
            )
        files += found
    return files
