"""`harness run --pytest`: each of a library's tests as a scenario, and the releases it supports."""

from collections.abc import Sequence

from harness.commands.choosing import Chosen
from harness.commands.scenarios import load_work
from harness.compare import describe_failure
from harness.errors import HarnessError, UsageError, WorkError
from harness.library import PackageUnderTest, Suite, support_notes
from harness.library.scenarios import code_digest, on_declared_pythons, with_options
from harness.library.support import DECLARED
from harness.records import Document
from harness.running import Scenario
from harness.stacks import Axis
from harness.study.pipeline import Study, study
from harness.study.scripts import Scripts
from harness.study.session import Session
from harness.study.shards import take_share
from harness.study.sides import choose_stacks
from harness.timeline import Timeline

_BUCKETS = 240  # into which test files fall, to be shared among shards


def run_library(session: Session, own: Chosen) -> Study:
    """The releases get the packages of their days, whatever the project pins."""
    axis = choose_stacks(session, Axis(session.catalogue))
    work = load_work(session, own, keeps_bounds=True)
    assert work.package is not None
    first, last = axis.asked[0].release, axis.asked[-1].release
    reach = [*(stack.release for stack in axis.asked), *session.catalogue.between(first, last)]
    pythons = session.runner.environments.pythons
    suite = on_declared_pythons(work.scenarios[0], work.package, reach, pythons)
    return study(Tests(session, suite, work.package), axis)


class Tests(Scripts):
    command = "pytest"

    def __init__(self, session: Session, suite: Scenario, package: PackageUnderTest) -> None:
        super().__init__(session, [suite])
        self._suite, self._package = self.suites[0], package

    def take_share(self, shard: tuple[int, int], axis: Axis) -> tuple[dict[str, str], Axis]:
        suite = self._suite
        whole = {
            suite.scenario.name: code_digest(suite.scenario),
            DECLARED: self._package.scikit_learn,
        }
        own, stacks = take_share(shard, range(_BUCKETS), axis.asked)
        suite.scenario = with_options(suite.scenario, buckets=[n in own for n in range(_BUCKETS)])
        return whole, axis.asking(stacks)

    def why_left_out(self, timeline: Timeline) -> str:
        """Every test has a say in which releases are supported."""
        return ""

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        if document.shard is None:
            document.notes += support_notes(document.scenarios, self._package.scikit_learn)

    def shortfall(self, timelines: Sequence[Timeline]) -> HarnessError | None:
        return _shortfall(self._suite, timelines, is_whole=self.session.options.shard is None)


def _shortfall(suite: Suite, timelines: Sequence[Timeline], is_whole: bool) -> HarnessError | None:
    """A shard may be dealt no tests, or only releases on which they all fail."""
    for release, found in suite.table.items():
        if trouble := found.whole.trouble or found.refusal:
            kind = UsageError if found.is_misuse else WorkError
            return kind(f"scikit-learn {release} was not run. {trouble}")
    newest = suite.table[max(suite.table)].whole.run
    if all(found.whole.run.status == "unavailable" for found in suite.table.values()):
        return WorkError(f"No release ran the tests. {newest.reason}")
    runs = [timeline.run(stack) for timeline in timelines for stack in timeline.axis.asked]
    if lacking := next((run for run in runs if run.error and run.error.missing_module), None):
        return UsageError(f"Some tests cannot run on {lacking.release}. {lacking.reason}")
    if not timelines and all(suite.scenario.options["buckets"]):
        return UsageError(
            f"pytest found no tests in {suite.scenario.name}. Check the path and any -k or -m."
        )
    if is_whole and not any(run.status == "ok" for run in runs):
        last = next((run for run in reversed(runs) if run.ran), None)
        example = f"it {describe_failure(last)}" if last else runs[-1].reason
        return WorkError(
            "No test passed on any release, so there is nothing to compare. "
            f"The last, on {(last or runs[-1]).release}: {example}"
        )
    return None
