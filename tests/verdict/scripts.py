"""Put many small scripts through one command, and read what it made of each."""

import json

from tests.gate.projects import check
from tests.support.cli import write


def write_all(folder, prelude, scripts):
    for name, code in scripts.items():
        write(folder, f"{name}.py", prelude + code.lstrip("\n") + "\n")
    return [f"{name}.py" for name in scripts]


def write_notebooks(folder, prelude, last_cells):
    for name, code in last_cells.items():
        cells = [{"cell_type": "code", "source": source} for source in (prelude, code)]
        write(folder, f"{name}.ipynb", json.dumps({"nbformat": 4, "cells": cells}))
    return [f"{name}.ipynb" for name in last_cells]


def checked(folder, prelude, scripts, releases, *options):
    """Return each script's ruling."""
    result = check(
        folder, *write_all(folder, prelude, scripts), "-r", releases, *options, status=None
    )
    assert result.status in (0, 1, 3), result.stdout + result.stderr
    return {ruling["scenario"]: ruling for ruling in result.document["gate"]["rulings"]}
