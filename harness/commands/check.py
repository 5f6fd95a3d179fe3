"""`harness check`: run the accepted release and the candidate now, and rule on each scenario."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.commands.matrix import conclude, run_table, shortfall
from harness.commands.options import Options
from harness.commands.scenarios import chosen_paths, load_scenarios
from harness.commands.session import Session
from harness.commands.shards import describe_whole, take_share
from harness.errors import HarnessError, UsageError, WorkError
from harness.gate import accepted, junit, last_check
from harness.gate.code import code_files, source_digests
from harness.gate.ruling import Hearing
from harness.gate.sides import Offer, choose_sides, set_apart
from harness.project import find_project
from harness.records import Document, Gate, ScenarioResult
from harness.releases import Release
from harness.report.privacy import scrub
from harness.running import Scenario

# What stands for a pin in the bundled scenarios: the last release that runs the book's own code.
BUNDLED_RELEASE = "1.9.1"


@dataclass(frozen=True)
class Terms:
    """What a check takes beyond the options of every run."""

    offer: Offer = field(default_factory=Offer)
    accepted_file: Path | None = None
    junit_file: Path | None = None
    fail_on_deprecation: bool = False


@dataclass
class Checked:
    document: Document  # safe to share
    root: Path  # where the scripts' paths start
    out: Path
    failure: HarnessError | None  # to end on once the results are shown


def check(paths: Sequence[Path], options: Options, terms: Terms) -> Checked:
    """Writes the reports and the JUnit file.

    Raises:
        HarnessError: No scenario was ruled on.
    """
    last_check.forget()
    project = find_project(paths)
    session = Session(project, replace(options, fresh=True))
    out = session.options.out_folder
    accepted_file = (terms.accepted_file or project.root / accepted.NAME).resolve()
    last = last_check.LastCheck(
        last_check.FORMAT, str(project.root), str(out.resolve()), str(accepted_file)
    )
    last_check.remember(last)
    junit_file = junit.choose_file(terms.junit_file, out)
    junit.write_failure(junit_file, "The check did not finish. Its log says why.")
    with session:
        checked = _check_in(session, paths, options.releases, terms, accepted_file)
        session.publish(checked.document)
    document = checked.document = scrub(checked.document)
    assert document.gate is not None
    junit.write_rulings(junit_file, document, document.gate)
    last.gate, last.shard = document.gate, document.shard
    last_check.remember(last)
    return checked


def _check_in(
    session: Session, paths: Sequence[Path], spec: str | None, terms: Terms, accepted_file: Path
) -> Checked:
    known = accepted.read_accepted(accepted_file)
    scenarios, pinned = load_scenarios(session, paths)
    root, is_bundled = scenarios[0].root, not chosen_paths(session, paths)
    start = known.release or (BUNDLED_RELEASE if is_bundled else None)
    own = pinned or (session.catalogue.exact(start) if start else None)
    baseline, offered = choose_sides(session.catalogue, spec, terms.offer, own)
    rerun = {entry.new for entry in known.accepted if entry.published}
    candidate = set_apart(offered, {baseline.version, *rerun})
    releases = sorted({baseline, candidate})
    gate = Gate(baseline=baseline.version, candidate=candidate.version, bundled=is_bundled)
    document = session.document("check", releases)
    document.gate, document.explained = gate, False
    if is_bundled:
        document.notes.append("These are the bundled scenarios. Name your scripts to check them.")
    if candidate != offered:
        session.options = replace(session.options, explain=False)
        scenarios = [_with_pins_on(scenario, offered, candidate) for scenario in scenarios]
        document.notes.append(
            f"The candidate calls itself {offered}, like a release that it is compared with, so "
            f"it is shown as {candidate}. Experiments go by version, and were not made."
        )
    document.explained = session.options.explain
    if document.shard is not None:
        document.whole = describe_whole(scenarios)
        scenarios, _ = take_share(document.shard, scenarios, releases)
    if not scenarios:
        return Checked(document, root, session.options.out_folder, None)

    sources = [source_digests(root, code_files(root, s.path, s.pins)) for s in scenarios]
    timelines = run_table(session, scenarios, releases)
    is_strict = terms.fail_on_deprecation or session.project.settings.fail_on_deprecation
    hearings = []
    for timeline in timelines:
        timeline.run(candidate).release = candidate.version
        entries = [entry for entry in known.accepted if entry.script == timeline.scenario.path]
        hearings.append(
            Hearing(timeline, baseline, candidate, entries, session.catalogue, is_strict)
        )
    gate.rulings = session.runner.map(Hearing.rule, hearings)
    for ruling, digests in zip(gate.rulings, sources, strict=True):
        ruling.sources = digests

    def report_on(hearing: Hearing) -> ScenarioResult:
        result = conclude(session, hearing.timeline, releases)
        result.changes = hearing.mark_accepted(result.changes)
        return result

    document.scenarios = session.runner.map(report_on, hearings)
    document.notes += session.catalogue.notes
    failure = _failure(gate, shortfall(timelines, releases))
    return Checked(document, root, session.options.out_folder, failure)


def _with_pins_on(scenario: Scenario, offered: Release, renamed: Release) -> Scenario:
    """A rebuild of the pinned release gets the project's other pins too, so only it differs."""
    needs = scenario.needs_on.get(offered.version)
    if needs is None:
        return scenario
    return replace(scenario, needs_on={**scenario.needs_on, renamed.version: needs})


def _failure(gate: Gate, of_table: HarnessError | None) -> HarnessError | None:
    if not (incomplete := gate.having("incomplete")):
        return None
    kind = UsageError if isinstance(of_table, UsageError) else WorkError
    return kind(f"{gate.answer} {incomplete[0].scenario} {incomplete[0].summary}")
