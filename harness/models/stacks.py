"""The packages and the Python to read a file with, which are often newer than its release."""

from collections.abc import Iterator
from dataclasses import replace

from harness.environments import Environment, Environments, Needs
from harness.environments.platforms import minor_number
from harness.errors import UnavailableError
from harness.models.files import ModelFile
from harness.releases import Release

_PROTOCOL_5 = 8  # the minor of the first Python that reads it
_SHAPING = ("joblib", "numpy", "pandas", "scipy")  # those whose version shows in a pickle
# The first version that writes a name, and the last series before the format moves on again.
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
    own = _python(usual)
    for python in dict.fromkeys([*([own] if own in pythons else pythons[:1]), *pythons[-1:]]):
        stack = base if python == own else replace(base, python=python)
        yield replace(stack, pins=tuple(nearest.values()))
        # A pin frees its package from the release's day, so these are the newest that fit.
        numpy = "numpy>=2" if "numpy" in least else "numpy<2"
        pandases = ["pandas<2", "pandas<3", "pandas>=3"] if file.refers_to("pandas") else [""]
        for pandas in pandases:
            pins = nearest | {"joblib": "joblib>0", "numpy": numpy, "pandas": pandas}
            yield replace(base, python=python, pins=tuple(filter(None, pins.values())))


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
        lifted = replace(base, pins=pins, python=_python(original) if is_older else None)
        environments.get(release, lifted)
    except UnavailableError:
        return base
    return lifted


def _python(environment: Environment) -> str:
    return "{}.{}".format(*_series(environment.python))


def _series(version: str) -> tuple[int, ...]:
    from packaging.version import Version

    return (*Version(version).release, 0)[:2]
