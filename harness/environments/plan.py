"""A plan names an environment's interpreter and packages exactly; nothing is left to resolve."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from harness.cache import digest
from harness.releases.release import PROJECT, wheel_pythons

# The locks' packages find nothing by relative path, so a venv only has to list their folders.
SELF_CONTAINED = frozenset(
    [
        "cloudpickle",
        "joblib",
        "narwhals",
        "numpy",
        "pandas",
        "python-dateutil",
        "pytz",
        "scikit-learn",
        "scipy",
        "setuptools",
        "six",
        "threadpoolctl",
        "tzdata",
    ]
)


@dataclass(frozen=True)
class Target:
    python: str  # a minor
    platform: str

    def __str__(self) -> str:
        return f"Python {self.python} on {self.platform}"

    @property
    def slug(self) -> str:
        return f"{self.python}-{self.platform}"

    def accepts(self, wheel: str) -> bool:
        pure = wheel.endswith("py3-none-any.whl")
        return pure or self.python in wheel_pythons([wheel]).get(self.platform, ())


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    content: str = ""  # for a wheel on disk, whose version does not identify it
    file: Path | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"

    @property
    def requirement(self) -> str:
        return f"{self.name} @ {self.file.as_uri()}" if self.file else str(self)

    @property
    def is_linked(self) -> bool:
        """Whether its files are linked into each venv's own site-packages."""
        return self.name not in SELF_CONTAINED

    def fits(self, target: Target) -> bool:
        """Whether it is a wheel on disk that the target can install."""
        return self.file is not None and target.accepts(self.file.name)

    def slug(self, target: Target) -> str:
        layout = "v2" if self.is_linked else ""  # with the wheel's data and scripts set apart
        parts = (self.name, self.version, self.content, layout, target.slug)
        return re.sub(r"[^\w.+-]", "_", "-".join(filter(None, parts)))


NO_SCIKIT_LEARN = Package(PROJECT, "")  # in a question, for a project that does not use it


@dataclass(frozen=True)
class Plan:
    target: Target
    packages: tuple[Package, ...]

    @classmethod
    def of(cls, target: Target, packages: dict[str, Package]) -> "Plan":
        return cls(target, tuple(sorted(packages.values())))

    @property
    def versions(self) -> dict[str, str]:
        return {package.name: package.version for package in self.packages}

    @property
    def release(self) -> str:
        """Its version of scikit-learn; empty if it has none."""
        return self.versions.get(PROJECT, "")

    @property
    def title(self) -> str:
        """What a sentence calls it."""
        name = PROJECT if self.release else "numpy"
        return f"{name} {self.versions.get(name, '')}"

    @property
    def key(self) -> str:
        return digest(*(package.slug(self.target) for package in self.packages))
