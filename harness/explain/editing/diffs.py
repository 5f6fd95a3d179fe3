"""A scenario's edits as a unified diff."""

import difflib
import io

from harness.explain.editing.program import text_of
from harness.records.diffs import NO_FILE
from harness.running import Scenario


def unified_diff(original: Scenario, edited: Scenario) -> str:
    parts = []
    for path, text in sorted(edited.edits.items()):
        exists = path in original.edits or (original.root / path).exists()
        texts = text_of(original, path) if exists else "", text
        before, after = (io.StringIO(each, newline="\n").readlines() for each in texts)
        source = f"a/{path}" if exists else NO_FILE
        for line in difflib.unified_diff(before, after, source, f"b/{path}"):
            parts.append(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n")
    return "".join(parts)
