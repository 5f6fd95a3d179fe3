"""Failures that reach the user as a message and an exit status, never as a traceback."""


class HarnessError(Exception):
    """The message names the cause and the remedy."""

    exit_status = 3


class UsageError(HarnessError):
    """Wrong usage or input."""

    exit_status = 2


class WorkError(HarnessError):
    """The harness could not do the work. This is never a finding about a release."""


class UnavailableError(HarnessError):
    """The environment cannot exist on this platform or with these packages; retrying is no use."""
