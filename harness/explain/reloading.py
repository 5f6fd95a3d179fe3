"""Load the models that edited code saves, in a process that did not save them."""

from dataclasses import replace
from pathlib import PurePosixPath

from harness.compare import describe_failure
from harness.explain.editing.modules import adds_code
from harness.explain.lab import Lab, Setup
from harness.records import Run
from harness.running.preload import Preload

_FILE = "_harness_reload.py"
_PICKLES = (".pkl", ".pickle", ".joblib", ".sav", ".p", ".gz", ".z", ".model", ".bin")
_CODE = """\
import os
try:
    import joblib
except ImportError:
    joblib = None
import pickle
with open(os.path.join(os.path.dirname(os.path.abspath(__file__)), {path!r}), "rb") as file:
    (joblib or pickle).load(file)
"""
_MOST_FILES = 3


def unloadable(lab: Lab, old: Setup, original: Setup, edited: Setup) -> list[str]:
    """Return a sentence for each saved model that the edits keep from loading elsewhere.

    A pickle only names its classes and functions, so only edits that add some can do that.
    """
    run = lab.run(edited)
    if run.status != "ok" or edited.scenario.is_suite:
        return []
    if not adds_code(original.scenario, edited.scenario):
        return []
    files = dict.fromkeys(about.file for about in run.about.values() if about.file)
    sentences = []
    for file in [file for file in files if file.lower().endswith(_PICKLES)][:_MOST_FILES]:
        loaded = _loading(lab, edited, file)
        if loaded.status != "ok" and _loading(lab, old, file).status == "ok":
            sentences.append(
                f"With the edits, {file} does not load in another program: that "
                f"{describe_failure(loaded).rstrip('.')}."
            )
    return sentences


def _loading(lab: Lab, setup: Setup, file: str) -> Run:
    """Run the scenario, and then a program beside it that loads the file."""
    scenario = setup.scenario
    folder = PurePosixPath("." if scenario.module else scenario.path).parent
    path, code = str(folder / _FILE), _CODE.format(path="../" * len(folder.parts) + file)
    loader = replace(
        scenario,
        path=path,
        module="",
        shell="",
        arguments=(),
        preload=Preload(),
        before=(*scenario.before, replace(scenario, before=())),
        edits={**scenario.edits, path: code},
    )
    return lab.run(replace(setup, scenario=loader))
