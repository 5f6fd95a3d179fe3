"""Imports go one way, and the host and the probe stay apart."""

import ast
import graphlib
from collections import Counter

import pytest

from tests.support.cli import REPOSITORY

LAYERS = [
    *("errors", "text", "cache", "probe", "records", "releases"),
    *("environments", "project", "stacks", "running"),
    *("compare", "verdict", "timeline", "explain", "library", "report", "study"),
    *("gate", "atlas", "models", "upgrade", "commands", "cli"),
]
PACKAGE = REPOSITORY / "harness"


def imports_of(layer):
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_folder_has_its_place():
    found = {path.stem for path in PACKAGE.iterdir() if path.is_dir() or path.suffix == ".py"}
    assert {name for name in found if not name.startswith("_")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_go_one_way(layer):
    used = {parts[1] for parts in imports_of(layer) if parts[0] == "harness"}
    assert used <= (set() if layer == "probe" else set(LAYERS[: LAYERS.index(layer) + 1]))


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if layer != "probe"])
def test_the_host_neither_imports_scikit_learn_nor_unpickles(layer):
    assert {parts[0] for parts in imports_of(layer)}.isdisjoint({"sklearn", "joblib", "pickle"})


def imports_in_probe():
    """Return the files that each one imports, also inside functions and for type checking."""
    used = {}
    for path in (PACKAGE / "probe").rglob("*.py"):
        used[path] = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                source = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                for target in (source, *(source / alias.name for alias in node.names)):
                    used[path].add(target.with_suffix(".py"))
    return used


@pytest.mark.parametrize(
    ("folder", "others"),
    [
        ("containment", {"observing", "models", "entries", "upstream"}),
        ("observing", {"models", "entries"}),
        ("models", {"containment", "entries", "descendants"}),
    ],
)
def test_each_job_of_the_probe_can_be_read_alone(folder, others):
    probe = PACKAGE / "probe"
    imports = imports_in_probe()
    used = {file for path in imports if probe / folder in path.parents for file in imports[path]}
    tops = {
        file.relative_to(probe).with_suffix("").parts[0] for file in used if probe in file.parents
    }
    assert folder in tops and others.isdisjoint(tops)


def test_the_probe_has_no_import_circle():
    used = imports_in_probe()
    order = list(graphlib.TopologicalSorter(used).static_order())  # raises at a circle
    capture = PACKAGE / "probe" / "observing" / "capture"
    assert order.index(capture / "recorder.py") < order.index(capture / "observer.py")


def host_files():
    return [
        path for path in PACKAGE.rglob("*.py") if "probe" not in path.relative_to(PACKAGE).parts
    ]


def test_the_host_has_no_import_circle():
    used = {}
    for path in host_files():
        modules = (n.module for n in ast.walk(ast.parse(path.read_bytes())) if _is_absolute(n))
        used[path] = {REPOSITORY.joinpath(*name.split(".")).with_suffix(".py") for name in modules}
    order = list(graphlib.TopologicalSorter(used).static_order())  # raises at a circle
    assert order.index(PACKAGE / "errors.py") < order.index(PACKAGE / "study" / "pipeline.py")


def _is_absolute(node):
    return isinstance(node, ast.ImportFrom) and not node.level


def test_a_class_name_has_one_meaning():
    names = Counter(
        node.name
        for path in PACKAGE.rglob("*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
