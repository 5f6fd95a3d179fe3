"""One test of a suite gets the search. Its causes are verified for another only with reason."""

import pytest

from harness.explain.finding import FoundCause
from harness.library.timelines import Trouble
from harness.records import Cause, Failure, Place
from harness.study.porting import lent

HERE, THERE = Place("tiny/a.py", 1), Place("tiny/b.py", 1)
NO_SIX = "cannot import name 'six' from 'sklearn.externals'"
NO_JOBLIB = "cannot import name 'joblib' from 'sklearn.externals'"


def found(subject, message=""):
    failure = Failure("ImportError", message, place=HERE) if message else None
    return FoundCause(Cause(kind="api", subject=subject, verified=True), [HERE], failure=failure)


SIX, GAMMA = found("six", NO_SIX), found("gamma")


@pytest.mark.parametrize(
    ("findings", "trouble", "is_mended", "verified"),
    [
        ([SIX, GAMMA], Trouble("ImportError", NO_SIX, str(HERE)), True, ["six"]),
        ([SIX, GAMMA], Trouble("", "SVC"), True, []),
        ([SIX], Trouble("ImportError", NO_SIX, str(THERE)), True, ["six"]),
        ([SIX], Trouble("ImportError", NO_JOBLIB, str(HERE)), True, []),
        ([GAMMA], Trouble("", "SVC"), True, ["gamma"]),
        ([GAMMA], Trouble("", "SVC"), False, []),
    ],
)
def test_which_causes_stay_verified(findings, trouble, is_mended, verified):
    causes = [each.cause for each in lent(findings, trouble, is_mended)]
    assert [cause.subject for cause in causes if cause.verified] == verified
    assert all(each.cause.verified for each in findings)
