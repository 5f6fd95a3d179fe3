"""Days that stand for a set of packages: one that the user names, and that of the code."""

import datetime
import re
from pathlib import Path

from harness.errors import UsageError
from harness.project.revisions import git

LATEST = "latest"


def named_day(value: str | Path | None) -> str | None:
    """Return the day that `--from` or `--to` names; None if it names a file.

    Raises:
        UsageError: It is written like a day, and is none.
    """
    text = str(value)
    if value is None or not re.fullmatch(r"\d{4}-\d\d?-\d\d?", text) or Path(text).exists():
        return None
    try:
        day = datetime.date(*map(int, text.split("-")))
    except ValueError:
        raise UsageError(f"{text} is no day. Write year, month and day, as 2023-11-20.") from None
    if day > datetime.date.today():
        raise UsageError(f"{text} is still to come. Name an earlier day, or use `--to {LATEST}`.")
    return day.isoformat()


def last_code_day(root: Path, revision: str = "HEAD") -> str | None:
    """Return the day of the last commit that changed the project's code, if git can tell."""
    code = (":(icase)*.py", ":(icase)*.ipynb")
    try:
        done = git(root, "log", "-1", "--format=%ct", "--end-of-options", revision, "--", *code)
    except UsageError:
        return None
    if done.returncode or not done.stdout.strip().isdigit():
        return None
    day = datetime.datetime.fromtimestamp(int(done.stdout), datetime.UTC).date()
    return min(day, datetime.date.today()).isoformat()
