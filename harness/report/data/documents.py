"""Apply the rules to each part of a document."""

import functools
import re
from collections.abc import Callable

from msgspec.structs import replace

from harness.compare import wording
from harness.compare.ledger import Ledger
from harness.compare.pair import Rules
from harness.records import Document, Region, Ruling, Run, ScenarioResult
from harness.report.data import values
from harness.report.data.evidence import RunFacts
from harness.report.data.names import NameFilter
from harness.report.data.origins import WordOrigins
from harness.report.data.quotes import Quotes
from harness.report.data.words import Words
from harness.report.walking import with_texts

NOTE = "Your data is left out of this report. --include-data keeps it."
# These are cleaned by rules of their own, or hold the user's code and names.
_NO_SENTENCES = (
    *("runs", "name", "title", "command", "upstream", "link"),
    *("diff", "source", "fixed_source", "sources", "fingerprint", "script", "scenario"),
)
_BY_OTHER_RULES = (
    *("values", "about", "calls", "regions"),
    *("output", "secrets", "reading", "packages"),
)

Clean = Callable[[str], str]


class Withholding:
    def __init__(self, origins: WordOrigins) -> None:
        self._origins = origins
        self._words = Words(origins)
        self._quotes = Quotes(origins)  # for what is said of several scenarios
        self._renamed: dict[str, str] = {}
        self._cleaners: dict[str, Clean] = {}

    def of(self, document: Document, trimmed: Document) -> Document:
        pairs = zip(document.scenarios, trimmed.scenarios, strict=True)
        scenarios = [self._scenario(whole, scenario) for whole, scenario in pairs]
        gate = trimmed.gate
        if gate is not None:
            gate = replace(gate, rulings=list(map(self._ruling, gate.rulings)))
        clean = self._cleaner(self._quotes, self._renamed)
        cleaned = with_texts(trimmed, clean, ("scenarios", "gate", "whole", "outcomes", "releases"))
        return replace(cleaned, scenarios=scenarios, gate=gate)

    def _ruling(self, ruling: Ruling) -> Ruling:
        if ruling.scenario not in self._cleaners:
            return ruling
        # What a later check is held to must not change, but for a score that is a cell.
        cleaned = with_texts(ruling, self._cleaners[ruling.scenario], (*_NO_SENTENCES, "values"))
        if cleaned.pending:
            cleaned.pending.values = [
                replace(each, old=None, new=None)
                if values.holds_a_cell([each.old, each.new], self._origins.cells)
                else each
                for each in cleaned.pending.values
            ]
        return cleaned

    def _scenario(self, whole: ScenarioResult, scenario: ScenarioResult) -> ScenarioResult:
        evidence = RunFacts(whole.runs)
        withheld = values.withheld_names(whole.runs, evidence, self._origins.cells)
        if evidence.is_public and not withheld:
            return scenario
        names, quotes = NameFilter(evidence, self._origins, self._words), Quotes(self._origins)
        for run in scenario.runs:
            for name, about in run.about.items():
                names.of_value(name, about)
        for each in (quotes, self._quotes):
            each.withhold_in(whole, withheld, evidence.is_public)
        renamed = _spellings(scenario, names)
        self._renamed |= renamed
        clean = self._cleaners[scenario.name] = self._cleaner(quotes, renamed)

        cleaned = with_texts(scenario, clean, _NO_SENTENCES)
        for change in cleaned.changes:
            change.differences = [
                replace(each, name=names.of_value(each.name)) for each in change.differences
            ]
            for reseeding in filter(None, (cause.reseeding for cause in change.causes)):
                reseeding.values = [
                    replace(each, name=names.of_value(each.name))
                    for each in reseeding.values
                    if each.name not in withheld or each.measure == "distance"
                ]
        runs = values.with_stand_ins(scenario, withheld)
        for run in runs:
            if not evidence.is_public and self._origins.prepare_output(run.output):
                run.output = self._words.clean(run.output)
        return replace(cleaned, runs=[_run(run, names, clean, evidence) for run in runs])

    def _cleaner(self, quotes: Quotes, renamed: dict[str, str]) -> Clean:
        longest_first = sorted(renamed, key=len, reverse=True)

        @functools.cache
        def clean(text: str) -> str:
            text = quotes.clean(text)
            for old in [old for old in longest_first if old in text]:
                text = _replaced(text, {old: renamed[old]})
            return self._words.clean(text)

        return clean


def _spellings(scenario: ScenarioResult, names: NameFilter) -> dict[str, str]:
    """Return how sentences spell each name that had to change, and its new spelling."""
    told = {each.name for change in scenario.changes for each in change.differences}
    told.update(name for change in scenario.changes for name in change.unstable)
    spellings = {name: names.of_value(name) for name in told}
    for run in scenario.runs:
        ledger = Ledger(run, run, Rules())
        for name in told.intersection(run.about, names.replaced):
            label = wording.label_of(ledger, name)
            spellings[label] = _replaced(label, names.replaced[name])
        files = {about.file for about in run.about.values() if about.file}
        spellings |= {file: names.of_file(file) for file in files}
    return {old: new for old, new in spellings.items() if old != new}


def _replaced(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", new.replace("\\", "\\\\"), text)
    return text


def _run(run: Run, names: NameFilter, clean: Clean, evidence: RunFacts) -> Run:
    shown, abouts = {}, {}
    for name, about in run.about.items():
        value, new_name = run.values.get(name), names.of_value(name, about)
        if values.is_message(name, about) and about.type != "digest":
            value = with_texts(value, clean, ("digest",))
        elif about.type == "str" and values.is_column_names(name, about):
            value = names.of_columns(value)
        shown[new_name] = value
        abouts[new_name] = replace(about, file=about.file and names.of_file(about.file))
    calls = [
        replace(
            call,
            given=names.of_parameters(call.given, call),
            in_effect=names.of_parameters(call.in_effect, call),
            error=clean(call.error),
        )
        for call in run.calls
    ]
    has_withheld = any(about.type == "digest" for about in abouts.values())
    run = with_texts(run, clean, _BY_OTHER_RULES)
    return replace(
        run,
        values=shown,
        about=abouts,
        calls=calls,
        omitted=[*run.omitted, NOTE] if has_withheld else run.omitted,
        regions=run.regions if evidence.is_public else [_region(r, names) for r in run.regions],
    )


def _region(region: Region, names: NameFilter) -> Region:
    """The bounds would give away the smallest and the largest cell of each column."""
    classes = [str(number) for number, _ in enumerate(region.classes)]
    features = names.of_columns(region.features)
    return Region(
        region.call, region.subject, classes, (0, 0, 0, 0), region.rows, features=features
    )
