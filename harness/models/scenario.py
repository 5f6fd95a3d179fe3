"""Make a scenario of a model file, and find the release that saved it."""

from collections.abc import Collection, Sequence
from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness.environments import Needs
from harness.errors import UsageError
from harness.models import stacks
from harness.models.code import MAIN, OwnCode
from harness.models.files import ModelFile
from harness.probe.models.allowed import is_model_part
from harness.project import Cell, Pins, Project, Source, missing_package_advice, script_needs
from harness.releases import Catalogue, Release
from harness.running import Scenario
from harness.running.preload import Preload


def saving_release(file: ModelFile, catalogue: Catalogue, given: str | None) -> Release:
    """Return the release that saved it. Of several, only the newest can have held all parts."""
    recorded, problem = None, "does not record the release that saved it"
    if file.facts.versions:
        try:
            recorded = catalogue.exact(max(file.facts.versions, key=Version))
        except (InvalidVersion, UsageError):
            listed = ", ".join(sorted(file.facts.versions))
            problem = f"was saved with scikit-learn {listed}, which the harness cannot install"
    if given is None:
        if recorded is None:
            raise UsageError(
                f"{file.path} {problem}. Name the release that saved it, as in --saved-with 1.3.2."
            )
        return recorded
    named, *others = catalogue.select(given)
    if others:
        raise UsageError(f"--saved-with takes one release, and {given} names several.")
    if recorded and named != recorded and given not in (recorded.series, recorded.version):
        raise UsageError(
            f"{file.path} records that it was saved with {recorded}, not {named}. "
            "Leave out --saved-with."
        )
    return recorded or named


def model_scenario(
    file: ModelFile,
    code: OwnCode,
    project: Project,
    pins: Pins,
    *,
    extra: Sequence[str],
    trust: bool,
    scratch: Path,
    function: Path | None = None,
) -> Scenario:
    """The file is read where it is. Only a model that uses the project gets a view of it.

    `function` is the folder of a Python function, which MLflow loads in place of the file.
    """
    root, main = project.root, code.script or next(iter(code.folders), project.root) / "model"
    modules = [m for m in file.modules if m != MAIN and all(map(str.isidentifier, m.split(".")))]
    folders = [folder.relative_to(root).as_posix() for folder in code.folders]
    imports = [f"import sys; sys.path.append({folder!r})" for folder in folders]
    imports += [f"import {module}" for module in (*modules, *stacks.libraries(file))]
    if not code.files:
        root = scratch / "no-project"
        root.mkdir(exist_ok=True)
        main, project = root / "model", Project(root)
    source = Source(main, [Cell(None, "\n".join(imports)), Cell(None, code.definitions)])
    needs = script_needs(source, project, pins, extra)
    if not extra and (unknown := [n for n in needs.unknown if n not in ("lz4", "_loss")]):
        advice = missing_package_advice(unknown[0])
        raise UsageError(f"{file.path} cannot be loaded. {advice}")
    requirements = {*needs.requirements, *({"lz4"} & set(needs.unknown))}
    return Scenario(
        name=file.path.stem,
        root=root,
        path=main.relative_to(root).as_posix(),
        entry="model_survey",
        options={
            "definitions": code.definitions,
            "file": {
                "path": str(file.path.resolve()),
                "joblib": file.joblib,
                "trust": trust,
                "skops": file.is_skops,
                "native": file.native,
                "function": function and str(function.resolve()),
            },
        },
        files=tuple(path.relative_to(root).as_posix() for path in needs.local_files),
        # In a cluttered folder, the view takes what the arguments name.
        arguments=tuple(path.relative_to(root).as_posix() for path in needs.local_files),
        search_paths=tuple(dict.fromkeys([*folders, *needs.search_paths])),
        needs=Needs(requirements=tuple(sorted(requirements))),
        pins=pins,
        # The project's own code may set up a library before it imports it.
        preload=Preload() if code.files else _slow_imports(file, requirements),
    )


def _slow_imports(file: ModelFile, requirements: Collection[str]) -> Preload:
    parts = [name.module for name in file.facts.names if is_model_part(*name)]
    modules = [module for module in parts if module.startswith("sklearn.")]
    if "pandas" in requirements:
        modules.append("pandas")
    return Preload(tuple((module, None) for module in dict.fromkeys(modules)))
