"""The releases that ship with the harness, joined with newer ones from the index."""

import functools
from collections.abc import Callable
from pathlib import Path

from packaging.version import Version

from harness.cache import cache_root, digest
from harness.errors import UsageError, WorkError
from harness.releases import spec as specs
from harness.releases.listing import SHIPPED, Remembered, read_listing
from harness.releases.release import PROJECT, Release, wheel_pythons
from harness.releases.settings import IndexSettings, index_settings, redact

FIRST_SUPPORTED = Version("0.19")
BOOK_RELEASE = "1.0.1"  # published figures come from it, though it is not its series' last patch

SHORT_TIMEOUT = 5.0  # seconds to wait for an index that the work can do without
ANSWER_LIFE = 600.0  # seconds for which `latest` and `all` trust the index's last answer
DEFAULTS_LIFE = 86_400.0  # the same for the default matrix


class Catalogue:
    def __init__(self) -> None:
        self._shipped = read_listing(SHIPPED)
        self.known = [release for release in self._shipped if release.number >= FIRST_SUPPORTED]
        self.notes: list[str] = []
        self._answer: list[Release] | None = None
        self._failure: WorkError | None = None

    @functools.cached_property
    def settings(self) -> IndexSettings:
        return index_settings()

    def defaults(self, look: bool = False) -> list[Release]:
        """The newest patch of each series, with whatever the index last had beyond the locks.

        With `look`, the index is asked too, at most once a day, so warm runs do not wait for it.
        """
        if look and not self._remembered.failed_within(DEFAULTS_LIFE):
            self._consult(DEFAULTS_LIFE)
        return self.defaults_among(self._supported())

    def defaults_among(self, releases: list[Release]) -> list[Release]:
        return sorted({*specs.newest_patches(releases), self.exact(BOOK_RELEASE)})

    def select(self, spec: str) -> list[Release]:
        """The releases that a SPEC names, oldest first."""
        return sorted({found for item in specs.split_spec(spec) for found in self._expand(item)})

    def exact(self, version: str) -> Release:
        """The release that a pin names: here "0.22" is 0.22.0, not the series."""
        return self._look_up(version.strip(), specs.find_exact)

    def between(self, old: Release, new: Release) -> list[Release]:
        return [release for release in specs.finals(self._everything()) if old < release < new]

    def newest(self, pre: bool = False, index: str | None = None) -> Release:
        """The newest release on offer right now, on the configured index or on `index`."""
        from harness.releases import index as client

        if index is None:
            offered = self._ask(client.PATIENCE)
        else:
            wheels = client.list_wheels(PROJECT, index, self.settings)
            offered = client.releases_of([wheel for wheel in wheels if not wheel.yanked])
        candidates = offered if pre else specs.finals(offered)
        if not candidates:
            where = redact(index, index) if index else "The configured index"
            remedy = "It has pre-releases: add --pre." if offered else "Check its address."
            raise WorkError(f"{where} offers no release of scikit-learn as a wheel. {remedy}")
        newest = candidates[-1]
        # The shipped entry has the release day, which a mirror may lack.
        return next((release for release in self._shipped if release == newest), newest)

    def from_wheel(self, path: Path | str) -> Release:
        import zipfile

        from packaging.utils import InvalidWheelFilename, parse_wheel_filename

        file = Path(path).expanduser().resolve()
        if not file.is_file():
            raise UsageError(f"There is no wheel at {path}. Check the path.")
        try:
            name, version, _, _ = parse_wheel_filename(file.name)
        except InvalidWheelFilename:
            raise UsageError(
                f"{file.name} is not named like a wheel. Give it the name that it was built with."
            ) from None
        if name != PROJECT:
            raise UsageError(f"{file.name} is a wheel of {name}. Give one of scikit-learn.")
        if not zipfile.is_zipfile(file):
            raise UsageError(f"{file.name} is damaged. Download or build it again.")
        # A rebuild of a known release gets that release's dependencies.
        day = next((release.day for release in self._shipped if release.number == version), None)
        return Release(str(version), day, wheel_pythons([file.name]), file)

    def _expand(self, item: str) -> list[Release]:
        if item == "all":
            self._consult(ANSWER_LIFE)
            return self._supported()
        if ".." not in item:
            return [self._one(item)]
        start, _, end = item.partition("..")
        first, last = self._one(start), self._one(end)
        if last < first:
            raise UsageError(f"The range {item} runs backwards. Write {end}..{start}.")
        return specs.span(first, last, specs.is_exact(start), self._everything())

    def _one(self, text: str) -> Release:
        if text == "latest":
            self._consult(ANSWER_LIFE)
            return self._supported()[-1]
        return self._look_up(text, specs.find)

    def _look_up(self, text: str, find: Callable[[str, list[Release]], Release | None]) -> Release:
        if found := find(text, self._shipped + self._unshipped(text)):
            return found
        number = specs.parse_version(text)
        newer = number.is_prerelease or number > self.known[-1].number
        # The series before the newest can still get a patch.
        if newer or number > specs.newest_patches(self.known)[-2].number:
            self._consult(0)
            if found := find(text, self._everything()):
                return found
            if self._failure and newer:
                raise WorkError(f"Cannot tell whether scikit-learn {text} exists. {self._failure}")
        raise specs.unknown(text, self._everything())

    def _unshipped(self, text: str) -> list[Release]:
        """Spares reading the settings when `text` is exactly a shipped release."""
        shipped = specs.is_exact(text) and specs.find_exact(text, self._shipped)
        return [] if shipped else self._newer()

    def _newer(self) -> list[Release]:
        answer = self._answer or self._remembered.read() or []
        return [release for release in answer if release not in self._shipped]

    def _everything(self) -> list[Release]:
        return sorted(self._shipped + self._newer())

    def _supported(self) -> list[Release]:
        return [r for r in specs.finals(self._everything()) if r.number >= FIRST_SUPPORTED]

    @functools.cached_property
    def _remembered(self) -> Remembered:
        indexes = repr((self.settings.default, self.settings.extra))
        name = digest(redact(indexes))
        return Remembered(cache_root() / "index" / f"{name}.json")

    def _consult(self, life: float) -> None:
        """Bring the list up to date if the index answers quickly, and carry on if it does not."""
        if self._answer is not None or self._failure or self._remembered.answered_within(life):
            return
        try:
            self._ask(SHORT_TIMEOUT)
        except WorkError as error:
            self._failure = error
            self._remembered.note_failure()
            self.notes.append(f"Releases after {self._supported()[-1]} may be missing. {error}")

    def _ask(self, timeout: float) -> list[Release]:
        from harness.releases import index as client

        wheels = client.configured_wheels(PROJECT, self.settings, timeout)
        self._answer = client.published_releases(wheels)
        self._remembered.write(self._answer)
        return self._answer
