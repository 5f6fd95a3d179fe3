"""Reading recorded values for display."""

from typing import Any


def is_inner(name: str) -> bool:
    """Whether the value comes from a call that scikit-learn made, not the user."""
    return ">" in name


def flatten(value: Any) -> list[Any]:
    """The items of a value; of a large array, the first ones."""
    items = [value.get("head", []) if isinstance(value, dict) else value]
    while items and all(isinstance(item, list) for item in items):
        items = [inner for item in items for inner in item]
    return items
