"""Make the MLflow folder of a migrated model: the original's, with the new file and new pins."""

import contextlib
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from harness.environments import Needs
from harness.models.locating import MLFLOW, Located
from harness.project import Project, read_pins
from harness.project.reading import WRONG_SHAPE, reading
from harness.records import Run
from harness.releases.release import PROJECT
from harness.stacks import Stack

# For each flavour, the field that records a version, and the package that it is of.
_VERSION_FIELDS = {
    "sklearn": ("sklearn_version", PROJECT),
    "xgboost": ("xgb_version", "xgboost"),
    "lightgbm": ("lgb_version", "lightgbm"),
    "catboost": ("catboost_version", "catboost"),
}
_IN_EVERY_PICKLE = (PROJECT, "numpy")


def with_listed(needs: Needs, located: Located, target: Stack, keeps_pins: bool) -> Needs:
    """Add all that the folder lists, so that the pins which it gets were installed together."""
    if located.pins_file is None:
        return needs
    pins = read_pins(Project(located.pins_file.parent.resolve()), located.pins_file)
    named = {canonicalize_name(Requirement(text).name) for text in needs.requirements}
    listed = [name for name, text in pins.declared.items() if "@" not in text]
    added = [name for name in listed if name not in {*named, PROJECT}]
    needs = replace(needs, requirements=tuple(sorted([*needs.requirements, *added])))
    if not keeps_pins or target.is_given or target.pins:
        return needs
    kept = tuple(f"{name}=={version}" for name, version in sorted(pins.exact.items()))
    return replace(needs, kept=kept, kept_python=located.python)


def assemble(located: Located, model: Path, run: Run, folder: Path, types: Sequence[str]) -> None:
    """`run` proved the file `model`. `types` are those that skops has to be told to trust."""
    assert located.folder is not None
    shutil.copytree(located.folder, folder, ignore=shutil.ignore_patterns(located.path.name))
    for path in (folder, *folder.rglob("*")):  # a registry's copy may be read-only
        path.chmod(path.stat().st_mode | 0o200)
    shutil.copyfile(model, folder / located.path.name)
    versions = {name.removesuffix("-cpu"): v for name, v in run.packages.items()} | run.packages
    for name in ("requirements.txt", "constraints.txt"):
        if (file := folder / name).is_file():
            lines = file.read_text(encoding="utf-8-sig").splitlines()
            lines = _pinned(lines, versions, is_whole=name == "requirements.txt")
            file.write_text("\n".join([*lines, ""]), encoding="utf-8")
    with _edited(folder / "conda.yaml") as conda:
        for at, entry in enumerate(conda.get("dependencies", ())):
            if isinstance(entry, dict):
                entry["pip"] = _pinned(entry.get("pip", ()), versions, is_whole=True)
            elif tool := re.match(r"(python|pip)\b(?![.-])", entry):
                conda["dependencies"][at] = f"python={run.python}" if tool[1] == "python" else "pip"
            else:
                conda["dependencies"][at] = _pinned([re.sub("=+", "==", entry)], versions)[0]
    with _edited(folder / "python_env.yaml") as environment:
        if not f"{environment.get('python')}.".startswith(f"{run.python}."):
            # The tools' versions were those of another Python.
            tools = environment.get("build_dependencies", ())
            environment["build_dependencies"] = [re.split("[=<>]", tool)[0] for tool in tools]
            environment["python"] = run.python
    with _edited(folder / MLFLOW) as description:
        _describe(description, versions, run.python, types)


def _describe(
    description: Any, versions: Mapping[str, str], python: str, types: Sequence[str]
) -> None:
    """The signature and the example stay. The size and the identifier were the old file's."""
    flavours = description["flavors"]
    for flavour, (field, package) in _VERSION_FIELDS.items():
        if flavour in flavours and package in versions:
            flavours[flavour][field] = versions[package]
    if "python_function" in flavours:
        flavours["python_function"]["python_version"] = python
    if types and "sklearn" in flavours:
        flavours["sklearn"]["skops_trusted_types"] = list(types)
    for field in ("model_size_bytes", "model_uuid"):
        description.pop(field, None)


def _pinned(lines: Sequence[str], versions: Mapping[str, str], is_whole: bool = False) -> list[str]:
    """A list that `is_whole` also gets what the new file depends on, if it lacks that."""
    pinned, seen = [], set[str]()
    for line in lines:
        with contextlib.suppress(InvalidRequirement):
            requirement = Requirement(line.partition(" #")[0])
            name = canonicalize_name(requirement.name)
            seen.add(name)
            if name in versions and not requirement.url:
                extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
                marker = f"; {requirement.marker}" if requirement.marker else ""
                line = f"{requirement.name}{extras}=={versions[name]}{marker}"
        pinned.append(line)
    is_included = any(line.startswith("-r") for line in lines)
    lacking = [name for name in _IN_EVERY_PICKLE if name not in seen and name in versions]
    added = [f"{name}=={versions[name]}" for name in lacking if is_whole and not is_included]
    return pinned + added


@contextlib.contextmanager
def _edited(file: Path) -> Any:
    """Give a YAML file's content, and write it back. A file that is absent stays so."""
    if not file.is_file():
        yield {}
        return
    with reading(file, "a file of MLflow's", yaml.YAMLError, *WRONG_SHAPE):
        content = yaml.safe_load(file.read_bytes())
        yield content
    file.write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
