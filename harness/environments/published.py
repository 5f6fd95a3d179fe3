"""What the user's indexes have of any package, asked for once."""

from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.environments.platforms import runnable
from harness.releases import Release
from harness.releases.release import Wheel
from harness.releases.settings import IndexSettings
from harness.releases.spec import finals


class Published:
    def __init__(self, settings: IndexSettings, host: str) -> None:
        self._settings = settings
        self._host = host
        self._wheels: dict[str, list[Wheel]] = {}

    def releases(self, package: str) -> list[Release]:
        """The final versions on offer that have a wheel for this machine, oldest first."""
        from harness.releases import index

        found = finals(index.published_releases(self._listed(package)))
        return [release for release in found if release.pythons.keys() & runnable(self._host)]

    def is_pure(self, package: str) -> bool:
        """Whether no version ever had compiled parts, so that a build needs no compiler."""
        if self._settings.no_index:
            return False
        return all(wheel.filename.endswith("-none-any.whl") for wheel in self._listed(package))

    def lacks_wheels(self, package: str) -> bool:
        """Whether it has compiled parts, and no version has a wheel for this machine."""
        return bool(self._listed(package)) and not (self.is_pure(package) or self.releases(package))

    def needs_building(self, package: str, version: str) -> bool:
        """Whether the package is pure Python, and this version has only a source archive."""
        from harness.releases import index

        if not self.is_pure(package) or any(
            r.number == Version(version) for r in self.releases(package)
        ):
            return False
        return version in index.source_archives(canonicalize_name(package), self._settings)

    def _listed(self, package: str) -> list[Wheel]:
        from harness.releases import index

        name = canonicalize_name(package)
        if self._settings.no_index:
            return []
        if name not in self._wheels:
            self._wheels[name] = index.configured_wheels(name, self._settings)
        return self._wheels[name]
