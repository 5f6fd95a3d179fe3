"""Which releases of scikit-learn exist, and which of them the user means."""

from harness.releases.catalogue import Catalogue
from harness.releases.release import Release

__all__ = ["Catalogue", "Release"]
