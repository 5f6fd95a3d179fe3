"""Keep the user's data out of all that the harness shows, and keep what a decision needs.

Everything is withheld unless a rule lets it stay. `values` has the rules for values, and `names`
those for their names and for parameters. Every sentence passes `words`, which goes by where each
word came from, and `quotes`, for the cells that a comparison has put into it.
"""

import json
import threading
from collections import defaultdict

from harness.environments import Environment
from harness.records import Document, Run
from harness.report.data import values
from harness.report.data.documents import Withholding
from harness.report.data.evidence import RunFacts
from harness.report.data.libraries import libraries_of
from harness.report.data.origins import WordOrigins
from harness.report.data.quotes import Quotes
from harness.report.data.words import Words
from harness.report.trimming import trim
from harness.running import Outcome, Scenario


class Filter:
    """Hears every run of a command, and cleans what is said of them. Thread-safe."""

    def __init__(self) -> None:
        self._origins = WordOrigins()
        self._words = Words(self._origins)
        self._quotes = Quotes(self._origins)
        self._names: dict[str, set[str]] = defaultdict(set)  # of each scenario's values
        self._with_new_names: list[Run] = []
        self._lock = threading.RLock()

    def hear(self, scenario: Scenario, outcome: Outcome, environment: Environment) -> None:
        if scenario.entry.startswith("atlas"):  # its data is made up
            return
        with self._lock:
            sources = self._origins.sources
            sources.add_texts([scenario.name, scenario.shell, *scenario.edits.values()])
            sources.add_texts([*scenario.arguments, *map(str, environment.folders)])
            # Of the modules, only those in which something happens count.
            definitions = (file for file in scenario.files if not file.endswith(".py"))
            sources.add_files(scenario.root / file for file in definitions)
            if scenario.entry == "model_survey":  # a saved model is the user's code and header
                for model in outcome.result or ():
                    told = [model["name"], model["steps"], model.get("names")]
                    sources.add_texts([json.dumps(told, ensure_ascii=False)])
            more = outcome.result, outcome.exported
            self._origins.hear(outcome.run, libraries_of(environment), more if any(more) else None)
            self._origins.hear_output(outcome.run.output, is_printed=scenario.entry == "script")
            if not self._names[scenario.name].issuperset(outcome.run.about):
                self._names[scenario.name].update(outcome.run.about)
                self._with_new_names.append(outcome.run)

    def clean(self, text: str) -> str:
        """Return a line for the terminal, on any of the runs so far."""
        with self._lock:
            while self._with_new_names:
                run = self._with_new_names.pop()
                withheld = values.withheld_names([run], RunFacts([run]), self._origins.cells)
                self._quotes.withhold(run, withheld)
            return self._words.clean(self._quotes.clean(text))

    def withhold(self, document: Document) -> Document:
        """Return a trimmed copy that holds no row of the user's data, and no piece of its text."""
        trimmed = trim(document)
        if document.command == "atlas":
            return trimmed
        with self._lock:
            for scenario in document.scenarios:
                self._origins.sources.add_texts([scenario.name, scenario.title])
                for run in scenario.runs:
                    self._origins.hear(run)
            return Withholding(self._origins).of(document, trimmed)
