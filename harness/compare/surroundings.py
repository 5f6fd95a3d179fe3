"""What differs between the circumstances of two runs: their versions and their process ids."""

import re
from dataclasses import dataclass, field

from harness.records import Run

# Whose versions decide how a value is spelled out as text.
_SPELLERS = ("python", "numpy", "pandas", "scipy")


@dataclass(frozen=True)
class Surroundings:
    versions: dict[str, tuple[str, str]] = field(default_factory=dict)  # of what moved, by name
    process_ids: tuple[tuple[int, int], ...] = ()  # those that the code asked for

    @classmethod
    def of(cls, old: Run, new: Run) -> "Surroundings":
        before, after = (run.packages | {"python": run.python} for run in (old, new))
        pairs = {name: (before.get(name, ""), after.get(name, "")) for name in before | after}
        return cls(
            {name: pair for name, pair in pairs.items() if pair[0] != pair[1]},
            tuple(zip(old.process_ids, new.process_ids, strict=False)),
        )

    @property
    def spells_otherwise(self) -> bool:
        return any(name in self.versions for name in _SPELLERS)

    def moved(self, module: str, run: Run, at_all: bool) -> bool:
        """Whether a module's package has another version, or unless `at_all`, another series.

        If the package is unknown, it may be any that moved.
        """
        name = "scikit-learn" if module == "sklearn" else module.lower().replace("_", "-")
        if name in run.packages or name in _SPELLERS:
            before, after = (v.split(".")[:2] for v in self.versions.get(name, ("", "")))
            return name in self.versions if at_all else before != after
        return bool(self.versions.keys() - {"scikit-learn"})

    def without_versions(self, old: str, new: str) -> tuple[str, str]:
        """Take out the versions that are too long to be a number, also from inside a word."""
        for before, after in self.versions.values():
            if before.count(".") > 1 and after.count(".") > 1 and before in old and after in new:
                old, new = old.replace(before, " version "), new.replace(after, " version ")
        return old, new

    def pairs_in(self, text: str) -> set[tuple[str, str]]:
        """Return the tokens, old and new, that stand in the old text for its circumstances."""
        pairs = {(str(before), str(after)) for before, after in self.process_ids}
        versions = list(self.versions.items())
        if python := self.versions.get("python"):
            versions.append(("python", (_series(python[0]), _series(python[1]))))
        for name, (before, after) in versions:
            pairs.add((f"v{before}", f"v{after}"))
            # "3.7" may as well be a score, unless it stands alone or is said to be a version.
            is_number = before.count(".") == after.count(".") == 1
            words = f"{re.escape(name)}|version" + ("|sklearn" if name == "scikit-learn" else "")
            if not is_number or text.strip() == before or re.search(words, text, re.IGNORECASE):
                pairs.add((before, after))
        return pairs


def _series(version: str) -> str:
    return version.rpartition(".")[0]
