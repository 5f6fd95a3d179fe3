"""The manual lists every excuse, and no other."""

from harness.probe import excuses
from tests.support.cli import REPOSITORY


def test_the_manual_has_the_list():
    page = (REPOSITORY / "docs" / "verdict.md").read_text(encoding="utf-8")
    table = page.partition("| Excuse | Evidence |\n|---|---|\n")[2].partition("\n\n")[0]
    assert [row.split("|")[1].strip() for row in table.splitlines()] == list(excuses.ALL)
