"""What reached a run's standard output and error that the probe has not accounted for.

That is the output of children, threads and compiled code. It is compared as text.
"""

import contextlib
import functools
import json
import linecache
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from harness.probe import excuses, names, streams
from harness.probe.encoding.values import Values
from harness.probe.places import with_stand_ins
from harness.records import About, Run

_WARNING = re.compile(r"(.+?):(\d+): \w*Warning: ")
_LONGEST_WARNING = 60  # lines
# What scikit-learn logs in workers. A user's own line may well start with "[CV]" too.
_PROGRESS = re.compile(
    r"\[(Parallel\(|Pipeline\]|ColumnTransformer\]|Memory\])"
    r"|\[CV[\d /;]*\] (START|END|.*(\.\.\.|total=|[. ]$))"
)
_FRAME = re.compile(r'  File ".*", line \d+|Traceback \(most recent call last\):')


def add_unaccounted_output(run: Run, folder: Path, arrays: Path) -> None:
    for name, stream in zip(names.STREAMS, ("stdout", "stderr"), strict=True):
        written, known = _read(folder / stream), _read(folder / (stream + streams.KNOWN))
        if written == known:
            continue
        lines: dict[str, list[str]] = {}
        for excuse, line in _sorted_out(_beyond(written, known)):
            lines.setdefault(excuse, []).append(line)
        stand_ins = json.loads((folder / streams.STAND_INS).read_bytes())
        values = Values(str(arrays), functools.partial(with_stand_ins, stand_ins))
        for excuse, own in lines.items():
            if excuse:
                values.put(name + excuse, len(own), "diagnostic", None, excuse=excuse)
            else:
                values.put(name, "\n".join(own), "printed", None)
        run.values = run.values | values.values
        run.about = run.about | msgspec.convert(values.about, dict[str, About])


def _read(path: Path) -> str:
    with contextlib.suppress(FileNotFoundError):
        return path.read_bytes().decode(errors="backslashreplace")
    return ""


def _beyond(written: str, known: str) -> list[str]:
    accounted = Counter(known.splitlines())
    rest = []
    for line in written.splitlines():
        if accounted[line] > 0:
            accounted[line] -= 1
        elif line.strip():
            rest.append(line)
    return rest


def _sorted_out(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each line with its excuse, which for the user's own output is empty."""
    excuse, until = "", 0
    for index, line in enumerate(lines):
        if index >= until:
            excuse, until = _excuse_at(lines, index)
        yield excuse, line


def _excuse_at(lines: list[str], start: int) -> tuple[str, int]:
    """Return the excuse of the line, and the index of the first line that it does not cover."""
    if _PROGRESS.match(lines[start]):
        return excuses.PROGRESS, start + 1
    if _FRAME.match(lines[start]):
        end = start + 1
        while end < len(lines) and lines[end].startswith("    "):
            end += 1
        return excuses.ENVIRONMENT, end
    if warning := _WARNING.match(lines[start]):
        # Python ends a warning with the line of source that it is about.
        source = "  " + linecache.getline(warning[1], int(warning[2])).strip()
        following = lines[start + 1 : start + _LONGEST_WARNING]
        return excuses.WARNING, start + (following.index(source) + 2 if source in following else 1)
    return "", start + 1
