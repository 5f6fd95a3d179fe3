"""Run the same code on every scikit-learn release, and explain what changed."""


def record(name: str, value: object, *, against: str | None = None) -> None:
    """Add `value` to the results that are compared across releases.

    `against` names another recorded array, and the report draws this one against it.
    Outside a harness run this does nothing, so the script still runs on its own.
    """
