"""What a document means: worked out once here, and worded the same in every view."""

from dataclasses import dataclass

from harness.records import Document
from harness.report.analysis.deprecations import Deprecation, timeline
from harness.report.analysis.findings import Finding, group_findings
from harness.report.analysis.folding import fold_releases, trace_histories
from harness.report.analysis.history import History
from harness.report.analysis.verdict import Verdict, judge


@dataclass
class Analysis:
    document: Document
    histories: list[History]
    columns: list[list[str]]  # the releases, folded wherever no scenario changes
    findings: list[Finding]
    deprecations: list[Deprecation]
    verdict: Verdict


def analyse(document: Document) -> Analysis:
    histories = trace_histories(document)
    findings = group_findings(histories)
    return Analysis(
        document,
        histories,
        fold_releases(histories),
        findings,
        timeline(histories),
        judge(document, histories, findings),
    )
