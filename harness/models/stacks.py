"""The packages and the Python to read a file with, which are often newer than its release."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from harness.environments import Environment, Environments, Needs
from harness.environments.platforms import minor_number
from harness.errors import UnavailableError
from harness.models.files import ModelFile
from harness.releases import Release

_PROTOCOL_5 = 8  # the minor of the first Python that reads it
_NEWEST_PANDAS = 3
_SHAPING = ("joblib", "numpy", "pandas", "scipy")  # those whose version shows in a pickle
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
    """What it takes to read the file and to feed its models, beyond the modules that it names."""
    takes_frames = "feature_names_in_" in file.facts.keys or file.refers_to("sklearn.compose.")
    wanted = {
        "joblib": file.joblib == "joblib",
        "lz4": file.compression == "lz4.frame",
        "pandas": takes_frames or bool(file.foreign_names),
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]


def candidates(
    file: ModelFile, release: Release, base: Needs, environments: Environments
) -> Iterator[Needs]:
    """Stacks that may have written the file, from the nearest to the release's day onward."""
    pythons = environments.pythons(release)
    if file.facts.protocol >= 5:
        pythons = [python for python in pythons if minor_number(python) >= _PROTOCOL_5]
    least = {name: first for prefix, name, first in _WRITERS if file.refers_to(prefix)}
    if file.facts.has_padded_arrays:
        least["joblib"] = (1, 2)

    usual = environments.get(release, base)
    nearest = {
        name: f"{name}>={major}.{minor},<{major}.{minor + 1}"
        for name, (major, minor) in least.items()
        if name in usual.packages and _series(usual.packages[name]) < (major, minor)
    }
    own = usual.minor
    for python in dict.fromkeys([*([own] if own in pythons else pythons[:1]), *pythons[-1:]]):
        stack = base if python == own else replace(base, python=python)
        yield replace(stack, pins=tuple(nearest.values()))
        for later in _later_stacks(file, usual.packages):
            yield replace(base, python=python, pins=tuple((nearest | later).values()))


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
    original: Environment, needs: Needs, release: Release, environments: Environments
) -> Needs:
    """The release's own stack, but nothing older than a package that the file called for.

    Upgrading scikit-learn downgrades nothing else, so an older joblib must not fail in its name.
    """
    base = Needs(requirements=needs.requirements)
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
        )
        is_older = needs.python and _series(usual.python) < _series(original.python)
        lifted = replace(base, pins=pins, python=original.minor if is_older else None)
        environments.get(release, lifted)
    except UnavailableError:
        return base
    return lifted


def _series(version: str) -> tuple[int, ...]:
    from packaging.version import Version

    return (*Version(version).release, 0)[:2]
