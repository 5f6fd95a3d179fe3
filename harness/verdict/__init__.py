"""The one verdict. Every command stores it in its document, and takes its exit status from it."""

from harness.verdict.decision import decide, gaps_of, outcome_of

__all__ = ["decide", "gaps_of", "outcome_of"]
