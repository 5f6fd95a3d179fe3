"""The notice that has to go with source that is copied out of a package."""

import re
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from harness.environments import Environment
from harness.text import printable

_LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING)(\.txt|\.md|\.rst)?", re.IGNORECASE)
# A wheel's file goes on with the licences of the compiled libraries in it, which are not copied.
_BSD = re.compile(r".*?SUCH\s+DAMAGE\.", re.DOTALL)


def licence_notice(package: str, environments: Sequence[Environment]) -> str:
    """Return the package's copyright and conditions as comments, from the first that has them.

    The wheels of scikit-learn before 0.23 have no such file, but a later one's covers their years.
    """
    for environment in environments:
        for file in _licence_files(package, environment):
            text = printable(file.read_text(encoding="utf-8", errors="replace"))
            own = _BSD.match(text)
            lines = (own[0] if own else text).strip().splitlines()
            return "\n".join(f"# {line}".rstrip() for line in lines)
    return f"# {package} came without its licence. Add the notice here before you pass this on."


def _licence_files(package: str, environment: Environment) -> Iterator[Path]:
    """Yield the package's own before those of the parts that it bundles, which lie deeper."""
    for installed in metadata.distributions(name=package, path=list(map(str, environment.folders))):
        named = [file for file in installed.files or () if _LICENCE_FILE.fullmatch(file.name)]
        for file in sorted(named, key=lambda file: len(file.parts)):
            is_own = len(file.parts) <= 2 or file.parts[-2] == "licenses"
            if is_own and (path := Path(file.locate())).is_file():
                yield path
