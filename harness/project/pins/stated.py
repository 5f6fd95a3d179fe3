"""What reading a project's pins gives."""

from pathlib import Path

import msgspec


class Pins(msgspec.Struct, frozen=True):
    """Package names are canonical."""

    file: Path | None = None
    """Where the versions come from."""
    scikit_learn: str | None = None
    """An exact version, as written."""
    scikit_learn_specifier: str = ""
    """Whatever was asked of scikit-learn, exact or a range."""
    exact: dict[str, str] = msgspec.field(default_factory=dict)
    """The versions of the other pinned packages."""
    declared: dict[str, str] = msgspec.field(default_factory=dict)
    """A PEP 508 requirement for each package that any of the files lists."""
    python: str | None = None
    """The minor version that the pins are for, such as "3.7"."""
    folders: tuple[Path, ...] = ()
    """Local folders that are installed as packages, as by `-e ./lib`."""
    notes: tuple[str, ...] = ()
    """Conflicts, and choices that were made. The user must be shown these."""
    loose: tuple[str, ...] = ()
    """The names in `exact` whose versions are conda's, which the package index may not have."""
    installed: dict[str, str] = msgspec.field(default_factory=dict)
    """The versions in the project's own environment, such as `.venv`, scikit-learn's among them."""
