"""Take apart the unified diff that a patch is stored as."""

import re

NO_FILE = "/dev/null"  # what a diff has in the place of a file that it adds
_FILE_START = re.compile(rf"^(?=--- (?:a/.*|{NO_FILE})\n\+\+\+ b/)", re.MULTILINE)


def by_file(diff: str) -> dict[str, str]:
    """Return the part of a unified diff for each file, by its path."""
    parts = _FILE_START.split(diff)[1:]
    return {part.split("\n")[1].removeprefix("+++ b/").rstrip("\t"): part for part in parts}


def is_new_file(part: str) -> bool:
    return part.startswith(f"--- {NO_FILE}")
