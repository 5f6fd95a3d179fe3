"""Count the false alarms on real code: scikit-learn's own examples, across a patch release.

python -m tests.accuracy.unchanged [NAME...]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.accuracy.examples import examples

OLD, NEW = "1.3.1", "1.3.2"
LEAST_SHARE = 0.97
BATCH = 16


def rulings(codes):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "pyproject.toml").touch()
        for name, code in codes.items():
            (folder / name).write_text(code, encoding="utf-8")
        flags = ["-r", f"{OLD},{NEW}", "--no-explain", "-q", "--include-data"]
        command = [sys.executable, "-m", "harness", "check", *codes, *flags]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if not (folder / "results" / "matrix.json").exists():
            sys.exit(done.stderr)
        return json.loads((folder / "results" / "matrix.json").read_bytes())["gate"]["rulings"]


def main(only):
    found = {name: code for part in range(4) for name, code in examples(part, NEW).items()}
    names = [name for name in found if not only or name.removesuffix(".py") in only]
    safe = 0
    for start in range(0, len(names), BATCH):
        batch = names[start : start + BATCH]
        for ruling in rulings({name: found[name] for name in batch}):
            safe += ruling["outcome"] == "same"
            if ruling["outcome"] != "same":
                print(f"{ruling['scenario']}: {ruling['outcome']}: {ruling['summary']}")
        print(f"{safe} of {start + len(batch)} are safe, of {len(names)} in all.", flush=True)
    return safe >= LEAST_SHARE * len(names)


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
