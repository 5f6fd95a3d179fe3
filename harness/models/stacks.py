"""The packages and the Python to read a file with, which are often newer than its release."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.environments import Environment, Environments, Needs
from harness.environments.platforms import minor_number
from harness.errors import UnavailableError
from harness.models.files import ModelFile
from harness.probe.models.allowed import is_of_library
from harness.releases import Release

_PROTOCOL_5 = 8  # the minor of the first Python that reads it
_NEWEST_PANDAS = 3
# Those whose version shows in a file.
_SHAPING = (
    *("catboost", "joblib", "lightgbm", "numpy", "pandas"),
    *("scipy", "skops", "xgboost", "xgboost-cpu"),
)
_PROVIDERS = {"imblearn": "imbalanced-learn"}
# How a name starts, and the first series of a package that writes it so.
_WRITERS = (
    ("numpy._core.", "numpy", (2, 0)),
    ("scipy.sparse._", "scipy", (1, 8)),
    ("pandas._libs.internals._unpickle_block", "pandas", (1, 4)),
    ("pandas.DataFrame", "pandas", (3, 0)),
    ("pandas.Index", "pandas", (3, 0)),
    ("pandas.Series", "pandas", (3, 0)),
)


def libraries(file: ModelFile) -> list[str]:
    """Return what it takes to read the file and call its models, beyond what it names."""
    takes_frames = "feature_names_in_" in file.facts.keys or file.refers_to("sklearn.compose.")
    is_booster = file.refers_to("catboost", "lightgbm", "xgboost")
    wanted = {
        "joblib": file.joblib == "joblib",
        "lz4": file.compression == "lz4.frame",
        "pandas": takes_frames or bool(file.foreign_names) or is_booster,
        "skops": file.is_skops,
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]


def candidates(
    file: ModelFile, release: Release, base: Needs, environments: Environments
) -> Iterator[Needs]:
    """Yield stacks that may have written the file, the nearest to the release's day first."""
    pythons = environments.pythons(release)
    if file.facts.protocol >= 5:
        pythons = [python for python in pythons if minor_number(python) >= _PROTOCOL_5]
    least = {name: first for prefix, name, first in _WRITERS if file.refers_to(prefix)}
    if file.facts.has_padded_arrays:
        least["joblib"] = (1, 2)

    usual = environments.get(release, _without_writers(file, base))
    nearest = {
        name: f"{name}>={major}.{minor},<{major}.{minor + 1}"
        for name, (major, minor) in least.items()
        if name in usual.packages and _series(usual.packages[name]) < (major, minor)
    }
    own = usual.minor
    closest = [own] if own in pythons else pythons[:1]
    for python in dict.fromkeys([*closest, *pythons[-1:]]):
        stack = base if python == own else replace(base, python=python)
        yield with_writers(file, replace(stack, pins=tuple(nearest.values())))
        for later in _later_stacks(file, usual.packages):
            pins = tuple((nearest | later).values())
            yield with_writers(file, replace(base, python=python, pins=pins))


def with_writers(file: ModelFile, needs: Needs) -> Needs:
    """Return `needs` with the versions that the file records, wherever they ask for others."""
    requirements, pins = list(needs.requirements), list(needs.pins)
    for library, specifier in file.writers.items():
        listed = [text for text in (*requirements, *pins) if _library(text) == library]
        exact = [text.partition("==")[2].removesuffix(".*") for text in listed if "==" in text]
        if exact and all(SpecifierSet(specifier).contains(v, prereleases=True) for v in exact):
            continue
        name = next((Requirement(text).name for text in listed), library)
        if name.endswith("-cpu") and not _is_built_for_cpu(specifier):
            name = library
        requirements = [text for text in requirements if text not in listed] + [name]
        pins = [text for text in pins if text not in listed] + [name + specifier]
    return replace(needs, requirements=tuple(sorted(requirements)), pins=tuple(pins))


def misreaders(file: ModelFile, packages: Mapping[str, str]) -> list[str]:
    """Name the packages that are not in the version that wrote the file, and may misread it."""
    return [
        f"{name} {version}"
        for name, version in packages.items()
        if not SpecifierSet(file.writers.get(_library(name), "")).contains(
            version, prereleases=True
        )
    ]


def model_libraries(file: ModelFile, packages: Mapping[str, str]) -> list[str]:
    """Return those of `packages`, beside scikit-learn, that the file holds estimators of."""
    modules = {module.partition(".")[0] for module in file.modules if is_of_library(module)}
    used = {_PROVIDERS.get(module, module).replace("_", "-") for module in modules}
    return [name for name in packages if _library(name) in used]


def later_libraries(file: ModelFile, needs: Needs, packages: Mapping[str, str]) -> Needs | None:
    """Return `needs` with the newest of each library whose version the file leaves open."""
    pins = [
        f"{name}>{packages[name]},{file.writers.get(name, '')}".rstrip(",")
        for name in model_libraries(file, packages)
        if "==" not in file.writers.get(_library(name), "")
        and not any(text.startswith(f"{name}==") for text in (*needs.requirements, *needs.pins))
    ]
    others = [pin for pin in needs.pins if _library(pin) not in map(_library, pins)]
    return replace(needs, pins=(*others, *pins)) if pins else None


def _without_writers(file: ModelFile, needs: Needs) -> Needs:
    others = [text for text in needs.requirements if _library(text) not in file.writers]
    return replace(needs, requirements=tuple(others))


def _library(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name).removesuffix("-cpu")


def _is_built_for_cpu(specifier: str) -> bool:
    """The package xgboost-cpu began with 2.1.1."""
    return specifier.startswith("==") and Version(specifier.strip("=.*")) >= Version("2.1.1")


def _later_stacks(file: ModelFile, usual: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """A pin that rules out the release day's version gets the newest one that fits."""
    is_numpy_2 = file.refers_to("numpy._core.") or _series(usual["numpy"]) >= (2, 0)
    numpy = "numpy>=2" if is_numpy_2 else "numpy<2"
    yield {"numpy": f"{numpy},>{usual['numpy']}"}
    yield {"numpy": numpy, "scipy": f"scipy>{usual['scipy']}"}  # an old SciPy holds NumPy back
    if file.refers_to("pandas") and "pandas" in usual:
        first = _series(usual["pandas"])[0]
        for major in range(max(first, 1), max(first, _NEWEST_PANDAS) + 1):
            pandas = f"pandas>={major},<{major + 1},>{usual['pandas']}"
            yield {"numpy": numpy, "scipy": f"scipy>={usual['scipy']}", "pandas": pandas}


def upgraded(
    original: Environment, needs: Needs, base: Needs, release: Release, environments: Environments
) -> Needs:
    """Return the release's own stack, but nothing older than a package that the file called for.

    Upgrading scikit-learn downgrades nothing else, so an older joblib must not fail in its name.
    `needs` gave the original, and `base` is what the file needs anywhere.
    """
    if needs == base:
        return base
    try:
        usual = environments.get(release, base)
        pins = tuple(
            f"{name}=={original.packages[name]}"
            for name in _SHAPING
            if any(pin.startswith(name) for pin in needs.pins)
            and name in original.packages.keys() & usual.packages.keys()
            and _series(usual.packages[name]) < _series(original.packages[name])
            and not any(_library(text) == name != text for text in base.requirements)
        )
        is_older = needs.python and _series(usual.python) < _series(original.python)
        lifted = replace(base, pins=pins, python=original.minor if is_older else None)
        environments.get(release, lifted)
    except UnavailableError:
        return base
    return lifted


def _series(version: str) -> tuple[int, ...]:
    return (*Version(version).release, 0)[:2]
