"""Reading the forms that the changelog has had."""

import pytest
from packaging.version import Version

from harness.explain.upstream.changelog import ChangelogEntry, entries_between

PAGES = """\
============
Version 7.1
============

Version 7.1.1
=============

:mod:`sklearn.tree`
-------------------

- |Fix| A later repair. By :user:`A Person <one>`. :pr:`7111`

Version 7.1.0
=============

Known Major Bugs
----------------

- :issue:`7000`: still broken.

Changed models
--------------

The following may differ.

- :class:`cluster.Blob` |Fix|

Details are listed below.

Changelog
---------

:mod:`sklearn.cluster`
......................

- |Fix| :class:`~sklearn.cluster.Blob` no longer drops
  the last row. :pr:`7101` by `A Person`_ and :user:`Another <two>`.

- |Feature| Many things in :class:`cluster.Heap`:

  - |Fix| It counts right. :pr:`7102` by `A Person`_.
  - It sorts. :pr:`7103` by `A Person`_.

Version 7.0
===========

Bug fixes
.........

   - Fixed a bug in :func:`metrics.size`,
     as it was. :issue:`7001` by `A Person`_.
"""


def between(old, new, text=PAGES):
    return entries_between(text, Version(old), Version(new))


def numbers(entries):
    return [entry.pull_requests for entry in entries]


@pytest.mark.parametrize("text", [PAGES, PAGES.replace("\n", "\r\n")])
def test_only_the_entries_of_the_releases_in_between_are_read(text):
    assert numbers(between("7.0", "7.1.0", text)) == [[], [7101], [7102], [7103]]
    assert numbers(between("7.1.0", "7.1.1", text)) == [[7111]]
    assert numbers(between("6.9", "7.0.0", text)) == [[7001]]


def test_a_candidate_and_a_repackaging_have_the_entries_of_their_release():
    assert between("7.0", "7.1.0rc1") == between("7.0", "7.1.0")
    assert between("7.1.0", "7.1.1.post1") == between("7.1.0", "7.1.1")


def test_a_release_without_a_section_is_unknown_and_not_empty():
    assert between("7.1.0", "7.2.0") is None


def test_an_entry_knows_where_it_stands():
    notice, entry, inner, _ = between("7.0", "7.1.0")
    assert (notice.changes_models, notice.text) == (True, "cluster.Blob")
    assert (entry.changes_models, entry.is_fix) == (False, True)
    assert entry.text == "Blob no longer drops the last row."
    assert inner.text == "Many things in cluster.Heap: It counts right."
    assert inner.names == {"cluster", "Heap"}


@pytest.mark.parametrize(
    ("source", "own"),
    [
        ("Mends a regression introduced in :pr:`111`. :pr:`222` by `A`_.", [222]),
        ("Closes :issue:`111`. This has been fixed in :pr:`222` by `A`_.", [222]),
        (":pr:`111` and :pr:`222` by `A`_.", [111, 222]),
        ("As :pr:`scipy/scipy#111` does. :pr:`#222`", [222]),
    ],
)
def test_only_an_entrys_own_pull_requests_count(source, own):
    assert ChangelogEntry(source).pull_requests == own


@pytest.mark.parametrize(
    ("source", "is_fix"),
    [("|Fix| Less.", True), ("|Efficiency| A bug fix is faster.", False), ("Fixed it.", True)],
)
def test_a_tag_decides_whether_it_is_a_fix(source, is_fix):
    assert ChangelogEntry(source).is_fix is is_fix


def test_a_fix_that_the_old_release_already_had_is_left_out():
    text = PAGES + "\nVersion 7.0.1\n=============\n\n- |Fix| The last row. :pr:`7101`\n"
    assert numbers(between("7.0.1", "7.1.0", text)) == [[], [7102], [7103]]
