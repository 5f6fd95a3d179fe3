"""report.md, to be read on GitHub, and the short form for a pull-request comment."""

from collections.abc import Iterator

from harness.report.analysis import Analysis
from harness.report.analysis.findings import Finding
from harness.report.analysis.history import History
from harness.report.analysis.reasons import Reason, reach
from harness.report.analysis.states import LEGEND
from harness.report.analysis.target import TargetSummary
from harness.report.analysis.upstream import pull_request_links, upstream_lines
from harness.report.folder import PICTURES
from harness.report.pictures import Gallery
from harness.report.pictures.canvas import Picture
from harness.report.views import markdown_tables as tables
from harness.report.views.markdown_text import block, bullets, code, folded, join, table, text
from harness.text import abridged, clip, count, listing

_TONES = {"stop": "❌", "care": "⚠️", "unknown": "❔", "go": "✅"}
_FINDINGS_IN_FULL = 10
_SHORT_FINDINGS = 10
_SHORT_PATCH = 6000  # characters
_MOST_RESULTS = 50
_LONGEST_PATCH = 100_000
_MOST_ITEMS = 6


def short(analysis: Analysis) -> str:
    findings = analysis.findings
    pending = [entry for entry in analysis.deprecations if entry.pending]
    blocks = [*_verdict(analysis, "### "), *_target(analysis.target, _SHORT_FINDINGS, _SHORT_PATCH)]
    if findings:
        blocks.append(_findings_table(findings[:_SHORT_FINDINGS]))
    if len(findings) > _SHORT_FINDINGS:
        blocks.append(f"The report has {count(len(findings) - _SHORT_FINDINGS, 'more finding')}.")
    if pending:
        lines = [f"{entry.when}: {entry.where}: {entry.message}" for entry in pending]
        blocks += ["**Deprecated, and still to break**", _some(lines)]
    if analysis.passing:
        passing = _findings_table(analysis.passing[:_SHORT_FINDINGS])
        blocks.append(folded("Trouble on the way only", passing))
    if analysis.columns:
        blocks.append(folded("Good and bad releases", tables.good_and_bad(analysis)))
    return join(blocks) + "\n"


def full(analysis: Analysis, gallery: Gallery) -> tuple[str, dict[str, str]]:
    """The report, and the pictures that it shows, by path."""
    files: dict[str, str] = {}

    def show(prefix: str, pictures: list[Picture]) -> str:
        paths = {f"{PICTURES}/{prefix}.{picture.name}.svg": picture for picture in pictures}
        files.update({path: picture.svg for path, picture in paths.items()})
        return "\n".join(f"![{text(each.caption)}]({path})" for path, each in paths.items())

    blocks = ["# scikit-learn compatibility report", *_verdict(analysis, "")]
    # Across many releases, the story is where things changed, and not the last of them.
    target = list(_target(analysis.target, _MOST_RESULTS, _LONGEST_PATCH))
    blocks += target if analysis.has_two_sides else []
    if spotlight := gallery.spotlight:
        figures = ", ".join(_shifts(spotlight)) or text(spotlight.lead.summary)
        blocks.append(
            f"The largest change that raises no error is at **{text(spotlight.boundary)}**, in "
            f"{code(spotlight.lead.history.scenario.name)}: {figures}."
        )
        blocks.append(show(spotlight.lead.history.slug, gallery.sides[spotlight.anchor]))
    blocks += [] if analysis.has_two_sides else target
    curves = {
        finding.anchor: show(finding.lead.history.slug, gallery.curves.get(finding.anchor, []))
        for finding in analysis.findings[:_FINDINGS_IN_FULL]
    }
    blocks += _findings(analysis, curves)
    blocks += [
        "## Good and bad releases",
        "*Good* means the results of the oldest release that finished, slight shifts aside. "
        "*Bad* means other results, be they better or worse.",
        tables.good_and_bad(analysis),
    ]
    if analysis.deprecations:
        blocks += ["## Deprecations", tables.deprecations(analysis)]
    blocks.append("## Scenarios")
    if len(analysis.histories) <= tables.FEW_SCENARIOS:
        for history in analysis.histories:
            blocks += _scenario(history, with_patch=not analysis.has_patch_of(history))
            blocks.append(show(history.slug, gallery.by_scenario.get(history.slug, [])))
    else:
        blocks += _many_scenarios(analysis)
    if analysis.target and analysis.passing:
        heading = f"## On the way only, and over by {text(analysis.target.new)}"
        blocks += [heading, _findings_table(analysis.passing)]
    key = (text(f"{symbol} {word}: {meaning}") for symbol, word, meaning in LEGEND.values())
    blocks.append(folded("Key", bullets(key)))
    return join(blocks) + "\n", files


def _verdict(analysis: Analysis, heading: str) -> Iterator[str]:
    verdict = analysis.verdict
    yield f"{heading}{_TONES[verdict.tone]} **{text(verdict.answer)}**"
    yield text(f"{analysis.scope}. {verdict.detail} {verdict.compared}")
    yield _some(analysis.notes, limit=20)
    if verdict.gaps:
        yield "**Not compared**"
        yield _some(verdict.gaps)


def _target(target: TargetSummary | None, most_results: int, longest_patch: int) -> Iterator[str]:
    if target is None or not target.has_news:
        return
    yield f"#### {text(target.heading)}"
    yield tables.results(target, most_results)
    if len(target.patch.outline) > longest_patch:
        yield f"{target.patch.heading} is in report.html."
    elif target.patch.files:
        yield from (f"**{target.patch.heading}**", block(target.patch.outline, "diff"))
    yield text(" ".join(target.patch.notes))
    yield _some([f"{r.place}: {r.heading} ({r.proof})" for r in target.patch.reasons], most_results)
    if target.moves:
        yield folded(f"{count(len(target.moves), 'version')} moved", tables.moves(target))


def _some(lines: list[str], limit: int = _MOST_ITEMS) -> str:
    more = [f"{len(lines) - limit} more are in report.html."] if len(lines) > limit else []
    return bullets([*map(text, lines[:limit]), *more])


def _findings(analysis: Analysis, pictures: dict[str, str]) -> Iterator[str]:
    findings = analysis.findings
    if findings:
        yield "## Findings"
        yield "" if analysis.document.explained else "Causes were not looked for in this run."
    for number, finding in enumerate(findings[:_FINDINGS_IN_FULL], 1):
        yield f"### {number}. {text(f'{finding.boundary}: {finding.label}')}"
        lead = finding.lead
        yield f"{code(lead.history.scenario.name)}: {text(lead.summary)}"
        yield bullets([*_shifts(finding), *map(text, finding.remarks)])
        for reason in finding.reasons:
            yield from _reason(reason)
        yield pictures[finding.anchor]
        if others := finding.occurrences[1:]:
            yield folded(f"Also in {count(len(others), 'other scenario')}", join(_others(finding)))
    if len(findings) > _FINDINGS_IN_FULL:
        yield "### Further findings"
        yield _findings_table(findings[_FINDINGS_IN_FULL:])


def _shifts(finding: Finding) -> list[str]:
    return [text(f"{name} {old} → {new}") for name, old, new in finding.lead.shifts]


def _others(finding: Finding) -> Iterator[str]:
    yield bullets(
        f"{code(other.history.scenario.name)}: {text(f'{other.summary}. {other.blame}')}"
        for other in finding.occurrences[1:]
    )
    # A fix is written for one line, and may hold on other releases there.
    for reason in finding.reasons:
        for other in reason.elsewhere[:_MOST_ITEMS]:
            yield from _reason(other) if other.fix else ()


def _reason(reason: Reason) -> Iterator[str]:
    cause = reason.cause
    link = f" [Changelog]({reason.link})" if reason.link else ""
    link += "".join(f" [{name}]({url})" for name, url in pull_request_links(cause.upstream))
    yield f"**{text(reason.heading)}** ({reason.proof}). {text(cause.summary)}{link}"
    yield f"> {text(cause.quote)}" if cause.quote else ""
    yield f"At {code(reason.place)}:" if reason.place else ""
    if cause.source and cause.fixed_source:
        lines = [f"- {line}" for line in cause.source.splitlines()]
        lines += [f"+ {line}" for line in cause.fixed_source.splitlines()]
        yield block("\n".join(lines), "diff")
    else:
        yield block(cause.source, "python") if cause.source else ""
        yield f"Fix: {code(reason.fix)}" if reason.fix else ""
    yield text(" ".join(reason.reach))
    yield bullets(_evidence(reason))
    if cause.upstream and cause.upstream.script:
        yield folded("A script for a report upstream", block(cause.upstream.script, "python"))


def _evidence(reason: Reason) -> list[str]:
    lines = upstream_lines(reason.cause.upstream, reason.cause.reseeding)
    return [f"**{label}:** {text(words)}" for label, words in lines]


def _findings_table(findings: list[Finding]) -> str:
    def cause(reason: Reason) -> str:
        place = f" at {code(reason.place)}" if reason.place else ""
        fix = f", fix {code(reason.edit or reason.fix)}" if reason.fix else ""
        line = f"{text(clip(reason.heading, 120))}{place}{fix} ({reason.proof})"
        return "<br>".join([line, *_evidence(reason)])

    def row(finding: Finding) -> list[str]:
        more = [f"{len(finding.reasons) - 3} more"] if len(finding.reasons) > 3 else []
        return [
            text(finding.boundary),
            text(finding.label + ("" if finding.change.accepted is None else ", accepted")),
            text(abridged(f"{finding.scope}: {finding.lead.summary}", 600)),
            "<br>".join([*map(cause, finding.reasons[:3]), *more]),
        ]

    return table(["Releases", "Result", "What", "Cause"], map(row, findings))


def _scenario(history: History, with_patch: bool) -> Iterator[str]:
    scenario = history.scenario
    yield f"### {text(scenario.name)}"
    yield text(scenario.title)
    yield tables.stretches(history)
    yield bullets(map(text, scenario.notes))
    if (patch := scenario.patch) and patch.diff and with_patch:
        tried = text(" ".join(reach(patch.holds_on, patch.fails_on)))
        yield folded("The fixes as a patch", join([block(patch.diff, "diff"), tried]))
    yield from tables.saved_models(history)


def _many_scenarios(analysis: Analysis) -> Iterator[str]:
    if others := [history for history in analysis.histories if not history.unchanged]:
        yield tables.timelines(others)
    if same := [code(h.scenario.name) for h in analysis.histories if h.unchanged]:
        yield folded(f"{len(same)} are the same on every release", listing(same, len(same)))
    for history in analysis.histories:
        if history.scenario.saved_models:
            yield f"### {text(history.scenario.name)}"
            yield from tables.saved_models(history)
