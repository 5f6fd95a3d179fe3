"""The conclusions of `harness model` in plain words, and the original environment's pins."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from harness.errors import UsageError
from harness.models.files import ModelFile
from harness.models.verdicts import WORDS
from harness.records import Run, SavedModelCell
from harness.releases import Catalogue, Release
from harness.report.folder import replace_file
from harness.text import listing, span

Verdicts = Mapping[Release, Sequence[SavedModelCell]]

_STAMP = "# Written by sklearn-harness:"
_LISTED_MODELS = 5


def has_changed(cells: Sequence[SavedModelCell]) -> bool:
    return any(cell.has_changed for cell in cells)


def is_same(cells: Sequence[SavedModelCell]) -> bool:
    return bool(cells) and all(cell.verdict == "same" for cell in cells)


def headline(
    file: ModelFile, original: Release, asked: Sequence[Release], verdicts: Verdicts
) -> str:
    subject = f"{file.path.name}, saved with {original},"
    if changed := [release.version for release in asked if has_changed(verdicts[release])]:
        return f"Not safe: {subject} is not the same on {listing(changed)}."
    if unknown := [release.version for release in asked if not is_same(verdicts[release])]:
        return f"No verdict: {subject} could not be compared on {listing(unknown)}."
    if file.has_more:
        return f"No verdict: {subject} holds more than one pickle. Save them as one list."
    if list(asked) == [original]:
        return f"Safe: {subject} answers the same there each time. No other release was tried."
    return f"Safe: {subject} answers the same on {listing([r.version for r in asked])}."


def by_release(asked: Sequence[Release], verdicts: Verdicts) -> list[str]:
    def words(release: Release) -> str:
        cells = verdicts[release]
        if is_same(cells):
            return "same"
        troubled = [cell for cell in cells if cell.verdict != "same"]
        # A file that does not load takes all of its models with it.
        is_whole = len(cells) == 1 or all(cell.verdict == "does not load" for cell in cells)
        told = [
            f"{'' if is_whole else cell.model + ' '}{WORDS[cell.verdict]}: {cell.detail}"
            for cell in troubled[: 1 if is_whole else _LISTED_MODELS]
        ]
        return ". ".join(sentence.rstrip(".") for sentence in told)

    return [
        f"On {listing([release.version for release in group], 20)}: {text}."
        for text, group in groupby(asked, words)
    ]


def safe_range(original: Release, verdicts: Verdicts, catalogue: Catalogue) -> list[str]:
    """Going up from the release that saved it."""
    safe = original
    for release in sorted(release for release in verdicts if release > original):
        if has_changed(verdicts[release]):
            unknown = [each.version for each in catalogue.between(safe, release)]
            if unknown:
                return [f"The last release seen to be safe is {safe}; not tried: {span(unknown)}."]
            return [f"The last safe release is {safe}. Stay on it, or fit the model again."]
        if is_same(verdicts[release]):
            safe = release
    return []


def requirements_file(out: Path, model: Path) -> Path:
    file = out / f"{model.stem}-requirements.txt"
    if file.exists() and not (file.is_file() and file.read_bytes().startswith(_STAMP.encode())):
        raise UsageError(
            f"{file} exists, and sklearn-harness did not write it. Move it, or choose another "
            "folder with --out."
        )
    return file


def write_requirements(file: Path, run: Run) -> None:
    lines = [f"{_STAMP} the model gave its original answers with these, on Python {run.python}."]
    lines += [f"{name}=={version}" for name, version in sorted(run.packages.items())]
    replace_file(file, "\n".join([*lines, ""]).encode())
