"""The grid of releases that saved a model by releases that loaded it."""

from collections import Counter
from dataclasses import dataclass

from harness.records import SavedModelCell, ScenarioResult
from harness.report.analysis.history import version
from harness.report.analysis.states import State
from harness.text import listing

MARKS: dict[str, tuple[str, State]] = {
    "same": ("=", "same"),
    "differs": ("≠", "changed"),
    "fails in use": ("!", "broken"),
    "does not load": ("✗", "broken"),
    "not run": ("·", "absent"),
}


@dataclass
class ModelGrid:
    model: str
    loaded_on: list[str]
    rows: dict[str, list[SavedModelCell | None]]  # by the release that saved it
    troubles: list[tuple[str, str]]  # which loads, and what went wrong in them

    @property
    def is_dense(self) -> bool:
        """Whether only the marks fit in its cells."""
        return len(self.loaded_on) > 6

    @property
    def tally(self) -> str:
        cells = (cell for row in self.rows.values() for cell in row if cell)
        verdicts = Counter[str](cell.verdict for cell in cells)
        return ", ".join(f"{word}: {verdicts[word]}" for word in MARKS if verdicts[word])


def model_grids(scenario: ScenarioResult) -> list[ModelGrid]:
    models: dict[str, dict[tuple[str, str], SavedModelCell]] = {}
    for cell in scenario.saved_models:
        models.setdefault(cell.model, {})[cell.saved_on, cell.loaded_on] = cell
    grids = []
    for model, cells in models.items():
        saved, loaded = (sorted(set(side), key=version) for side in zip(*cells, strict=True))
        rows = {old: [cells.get((old, new)) for new in loaded] for old in saved}
        loads: dict[str, list[str]] = {}
        for cell in cells.values():
            if cell.detail and cell.verdict != "same":
                loads.setdefault(cell.detail, []).append(f"{cell.saved_on} → {cell.loaded_on}")
        troubles = [(listing(pairs, 3), detail) for detail, pairs in loads.items()]
        grids.append(ModelGrid(model, loaded, rows, troubles))
    return grids
