"""`harness accept`: record the last check's changes, so that they do not alert again."""

from pathlib import Path

from msgspec.structs import replace

from harness.commands.scenarios import bundled_folder
from harness.errors import UsageError
from harness.gate import accepted, last_check
from harness.gate.last_check import LastCheck
from harness.project import find_project
from harness.records import Acceptance, Gate, ScenarioResult
from harness.report import read_document
from harness.report.analysis.upstream import reseeding_sentences
from harness.study.code import source_digests
from harness.study.options import Options
from harness.text import listing, one_line

_LONGEST_REASON = 2000
_AGAIN = "Run `harness check` again."


def accept(
    reason: str, results: Path | None = None, accepted_file: Path | None = None
) -> tuple[Path, list[Acceptance]]:
    """The file, and the entries that were added to it.

    Raises:
        UsageError: There is no complete check of the code as it is now.
    """
    reason = one_line(reason, _LONGEST_REASON + 1)
    if not 0 < len(reason) <= _LONGEST_REASON:
        raise UsageError(
            f"Say with --reason why the changes may pass, in up to {_LONGEST_REASON} characters."
        )
    last = _find_check(results)
    gate = _complete(last)
    root = bundled_folder() if gate.bundled else Path(last.root)
    edited = set()
    for ruling in gate.rulings:
        now = source_digests(root, ruling.sources)
        edited |= {file for file, digest in ruling.sources.items() if now.get(file) != digest}
    if edited:
        raise UsageError(f"{listing(sorted(edited))} changed since the last check. {_AGAIN}")
    entries = [replace(r.pending, reason=reason) for r in gate.rulings if r.pending is not None]
    file = accepted_file or Path(last.accepted_file)
    accepted.add_accepted(file, None if gate.starts_on_a_day else gate.baseline, entries)
    return file, entries


def seed_findings(results: Path | None = None) -> dict[str, list[str]]:
    """Return, for each script that `accept` takes, how its causes compare with reseeding."""
    last = _find_check(results)
    try:
        document = read_document(Path(last.out))
    except UsageError:  # the results may be gone, and accepting does without them
        return {}
    if document.gate is None or document.gate != last.gate:  # another command has replaced them
        return {}
    scripts = {r.scenario: r.pending.script for r in document.gate.rulings if r.pending}
    return {
        scripts[result.name]: _seed_sentences(result)
        for result in document.scenarios
        if result.name in scripts
    }


def _seed_sentences(result: ScenarioResult) -> list[str]:
    pending = (change for change in result.changes if change.accepted is None)
    return [
        f"{cause.subject}: {sentence}"
        for change in pending
        for cause in change.causes
        for sentence in reseeding_sentences(cause.reseeding)
    ]


def _find_check(results: Path | None) -> LastCheck:
    """The one last run here, unless other results are named: a CI job's, or merged shards."""
    last = last_check.recall()
    if last and (results is None or (str(results.resolve()) == last.out and not last.shard)):
        return last
    project = find_project([])
    results = results or Options().within(project).out_folder
    document = read_document(results) if results.exists() else None
    if document is None or document.gate is None:
        raise UsageError(
            f"{results} holds no check to accept. Run `harness check` first, "
            "or name its results with --out."
        )
    file = str(project.root / accepted.NAME)
    return LastCheck(
        last_check.FORMAT, str(project.root), str(results), file, document.gate, document.shard
    )


def _complete(last: LastCheck) -> Gate:
    if last.gate is None:
        raise UsageError(f"The last check did not complete, so nothing is accepted. {_AGAIN}")
    if last.shard is not None:
        raise UsageError(
            "The last check was shard {} of {}. Merge the shards with `harness report`, "
            "and name the merged results with --out.".format(*last.shard)
        )
    if incomplete := last.gate.having("incomplete"):
        names = listing([ruling.scenario for ruling in incomplete])
        raise UsageError(
            f"The last check did not complete: it could not compare {names}. Mend that. {_AGAIN}"
        )
    return last.gate
