"""How much running an explanation may cost."""

from dataclasses import dataclass


class OutOfTimeError(Exception):
    def __str__(self) -> str:
        return "The time for experiments ran out. `explain-budget` gives them more."


@dataclass
class Budget:
    """Counts the scenario's own running time. Building environments and importing are free."""

    seconds: float
    spent: float = 0.0

    @classmethod
    def for_runs_of(cls, run_seconds: float, chosen: float | None) -> "Budget":
        return cls(60 + 12 * run_seconds if chosen is None else chosen)

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.seconds

    def check(self) -> None:
        if self.is_spent:
            raise OutOfTimeError
