import json
import textwrap

import pytest


@pytest.fixture
def root(tmp_path):
    folder = tmp_path.resolve() / "my project"
    folder.mkdir()
    return folder


@pytest.fixture
def write(root):
    """Write a file of the project from bytes, or from text that may be indented."""

    def write(name, content=""):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
        return path

    return write


@pytest.fixture
def notebook(write):
    """Write a notebook of code cells."""

    def notebook(*codes, name="book.ipynb"):
        cells = [{"cell_type": "code", "source": code.splitlines(True)} for code in codes]
        return write(name, json.dumps({"cells": cells, "nbformat": 4}, indent=1).encode())

    return notebook
