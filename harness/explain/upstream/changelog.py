"""Read the entries of scikit-learn's changelog."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from packaging.version import InvalidVersion, Version

_HEADING = re.compile(r"^(\S.*)\n([=.~^*-])\2{3,} *$", re.MULTILINE)
_BULLET = re.compile(r"^[-*] +", re.MULTILINE)
_ROLE = re.compile(r":([\w:]+):`([^`]*)`")
_TAG = re.compile(r"\|(\w+)\|")
_NUMBER = r":(?:pr|issue):`[^`]*`"
_PERSON = r"(?::user:`[^`]*`|`[^`]*`_+)"
_CREDIT = re.compile(
    rf"(?:\b(?:[Bb]y|and|in) +|, *)*(?:{_NUMBER}|:user:`[^`]*`)(?:(?:,| |and|by)*{_PERSON})*"
    rf"|\b[Bb]y +{_PERSON}(?:(?:,| |and)*{_PERSON})*"
)
# As in "a regression introduced in :pr:`123`": that pull request is not the entry's own.
_EARLIER = re.compile(rf"\b(?:introduced|added|caused|due|since|see)(?: +\w+)? +{_NUMBER}", re.I)


@dataclass(frozen=True)
class ChangelogEntry:
    source: str  # its reStructuredText, on one line
    changes_models: bool = False  # it stands under "Changed models"

    @cached_property
    def text(self) -> str:
        """The entry in plain words, without its tags, authors and numbers."""
        text = _TAG.sub("", _CREDIT.sub("", self.source))
        text = _ROLE.sub(lambda role: _shown(role[2]), text)
        text = re.sub(r"`([^`<]*?) *<[^`>]*>`_+", r"\1", text)
        text = re.sub(r"`_\b|`+|\*\*", "", text)
        return re.sub(r"(?: +[.,])+(?= |$)", ".", " ".join(text.split())).replace("..", ".")

    @cached_property
    def pull_requests(self) -> list[int]:
        """Older changelogs cite pull requests as issues, which GitHub numbers together."""
        roles = _ROLE.findall(_EARLIER.sub("", self.source))
        cited = [text for role, text in roles if role == "pr"]
        cited = cited or [text for role, text in roles if role == "issue"]
        own = [text for text in cited if "/" not in text]  # not "scipy/scipy#123"
        return list(dict.fromkeys(int(n) for text in own for n in re.findall(r"\d{3,}", text)))

    @property
    def is_fix(self) -> bool:
        if tags := _TAG.findall(self.source):
            return "Fix" in tags
        return bool(re.search(r"^Fix|\bbug\b", self.text, re.IGNORECASE))

    @cached_property
    def names(self) -> set[str]:
        """The classes and functions that it links to, and its words that are spelled like code."""
        roles = _ROLE.findall(self.source)
        targets = [text for role, text in roles if role in ("class", "func", "meth")]
        linked = {part for each in targets for part in re.findall(r"\w+", each.split("<")[-1])[-2:]}
        return linked | set(re.findall(r"\b(?:\w*_\w+|\w+[A-Z]\w*)", self.text))


def entries_between(changelog: str, old: Version, new: Version) -> list[ChangelogEntry] | None:
    """Return the entries after `old`, up to `new`; None if `new` has no section yet."""
    entries: list[ChangelogEntry] = []
    backported: set[int] = set()
    version, has_section = None, False
    _, *parts = _HEADING.split(changelog.replace("\r\n", "\n"))
    for title, underline, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if title.startswith("Version ") and underline == "=":
            version = _final(title.split()[1])
        changes_models = title.lower().startswith("changed models")
        is_change = "known" not in title.lower()  # "Known major bugs" are still there
        if not is_change or version is None:
            continue
        found = (ChangelogEntry(text, changes_models) for text in _bullets(body))
        if _is_between(version, old, new):
            section = list(found)
            has_section |= version == _final(str(new)) and bool(section)
            entries += section
        elif version.release[:2] == old.release[:2] and version.micro and version <= old:
            backported.update(number for entry in found for number in entry.pull_requests)
    # A fix that went into a patch of the old release is sometimes listed again.
    entries = [e for e in entries if not (e.pull_requests and backported >= set(e.pull_requests))]
    return entries if has_section else None


def _is_between(version: Version, old: Version, new: Version) -> bool:
    """A candidate's changes are listed under the release that it leads to."""
    return old < version <= Version(new.base_version)


def _final(text: str) -> Version | None:
    try:
        return Version(Version(text).base_version)
    except InvalidVersion:
        return None


def _bullets(body: str, lead: str = "") -> Iterator[str]:
    """Yield each bullet. One whose own bullets cite their pull requests lends them its words."""
    if not _BULLET.search(body):  # the oldest pages indent their lists
        body = re.sub(r"^   ", "", body, flags=re.MULTILINE)
    for block in _BULLET.split(body)[1:]:
        first, _, rest = re.split(r"\n\n(?=\S)", block)[0].partition("\n")
        rest = textwrap.dedent(rest)
        head, *inner = _BULLET.split(rest)
        if sum(bool(re.search(_NUMBER, each)) for each in inner) > 1:
            opening = f"{lead} {first} {head}"
            if re.search(_NUMBER, opening):
                yield " ".join(opening.split())
            yield from _bullets(rest, _TAG.sub("", _CREDIT.sub("", " ".join(opening.split()))))
        else:
            yield " ".join(f"{lead} {first} {rest}".split())


def _shown(target: str) -> str:
    title = target.partition("<")[0].strip()
    return title.rpartition(".")[2] if title.startswith("~") else title.removeprefix("sklearn.")
