"""Find, for the calls and outputs of one run, their counterparts in another."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from harness.records import Call, Fingerprint, Run, key_of

_FIT = "fit:"  # starts the digest of a model as an input; the call that fitted it follows
_MOST_TO_DIFF = 250_000  # pairs of origins; beyond that, those of one subject go by their order


class _Origin(NamedTuple):
    """A call of the user's, or a statement that puts something out."""

    name: str
    kind: str  # only origins of one kind can stand for each other
    subject: str  # those with the same subject are paired first


def matched_calls(old: Run, new: Run) -> Iterator[tuple[Call, Call]]:
    news = {call.name: call for call in new.calls}
    return ((call, news[call.name]) for call in old.calls if call.name in news)


def caught_on_one_side(old: Run, new: Run) -> Call | None:
    """Return the first of the user's calls that raised in one run only."""
    olds, news = ({c.name: c for c in run.calls if c.raised and not c.parent} for run in (old, new))
    lone = [call for name, call in (olds | news).items() if (name in olds) != (name in news)]
    return lone[0] if lone else None


def aligned(old: Run, new: Run, across_edits: bool) -> Run:
    """Return `new` under the names that its calls and outputs have in `old`.

    In the same code, only what one side alone has is paired, with the like on another line.
    Across edits, line numbers mean nothing, and one class may stand for another.
    """
    if not across_edits:
        new = _with_failures_apart(old, new)
    if not across_edits and old.about.keys() == new.about.keys():
        return new
    names: dict[str, str] = {}
    for origins_of in (_calls, _statements):
        olds, news = origins_of(old), origins_of(new)
        if across_edits:
            names |= {origin.name: f"{origin.name}~new" for origin in news}  # unless it is paired
        else:
            shared = {origin.name for origin in olds} & {origin.name for origin in news}
            olds, news = ([o for o in side if o.name not in shared] for side in (olds, news))
        names |= _paired(olds, news, across_edits)
    names = {before: after for before, after in names.items() if before != after}
    return _renamed(new, names) if names else new


def _with_failures_apart(old: Run, new: Run) -> Run:
    """A call that raises on one side, where the code then makes it in another way, is that one."""
    if not old.status == new.status == "ok":
        return new
    olds, news = ({c.name: c for c in run.calls if c.parent is None} for run in (old, new))
    names: dict[str, str] = {}
    for name in (n for n in news if n in olds and olds[n].raised != news[n].raised):
        own, other = (news, olds) if news[name].raised else (olds, news)
        later = list(own.values())[list(own).index(name) + 1 :]
        kind = own[name].subject, own[name].method
        again = next(
            (c for c in later if (c.subject, c.method) == kind and c.name not in other), None
        )
        if again is not None and own is news:
            names |= {name: again.name, again.name: name}
        elif again is not None:
            names[name] = again.name
    return _renamed(new, names) if names else new


def _calls(run: Run) -> list[_Origin]:
    origins = [_Origin(c.name, c.method, c.subject) for c in run.calls if c.parent is None]
    for name, about in run.about.items():
        key = key_of(name, about)
        if key.channel == "call" and key.is_joined:
            subject, _, method = key.maker.partition(".")
            origins.append(_Origin(key.origin, f"joined {method}", subject))
    return list(dict.fromkeys(origins))


def _statements(run: Run) -> list[_Origin]:
    """A statement goes by the words that it prints, without their numbers."""
    origins: dict[str, _Origin] = {}
    for name, about in run.about.items():
        key = key_of(name, about)
        if key.is_output and key.channel not in ("file", "variable") and "@" in key.origin:
            value = run.values.get(name)
            caption = re.sub(r"[\W\d]+", " ", value[:200]) if isinstance(value, str) else ""
            origins.setdefault(key.origin, _Origin(key.origin, key.maker, caption))
    return list(origins.values())


def _paired(olds: list[_Origin], news: list[_Origin], loosely: bool) -> dict[str, str]:
    """Pair equal origins in their order, then those that moved, then those of one kind."""
    before, after = ([origin[1:] for origin in side] for side in (olds, news))
    # A wrapper around some of several like models changes their subjects, and nothing else.
    steps = [[(o.kind, re.findall(r"@([^#]*)", o.name)) for o in side] for side in (olds, news)]
    is_wrapped = steps[0] == steps[1] and sorted(before) != sorted(after)
    if before == after or (loosely and is_wrapped):
        return {new.name: old.name for old, new in zip(olds, news, strict=True)}
    pairs: dict[_Origin, _Origin] = {}
    stretches = []
    # A loop makes thousands of equal origins, and a diff of those takes minutes.
    is_short = len(before) * len(after) <= _MOST_TO_DIFF
    opcodes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if is_short else []
    for tag, a, b, c, d in opcodes:
        if tag == "equal":
            pairs.update(zip(news[c:d], olds[a:b], strict=True))
        else:
            stretches.append((olds[a:b], news[c:d]))
    _pair_rest(olds, news, pairs, by_subject=True)
    if loosely:
        for stretch in [*stretches, (olds, news)]:
            _pair_rest(*stretch, pairs, by_subject=False)
    return {new.name: old.name for new, old in pairs.items()}


def _pair_rest(
    olds: list[_Origin], news: list[_Origin], pairs: dict[_Origin, _Origin], by_subject: bool
) -> None:
    def likeness(origin: _Origin) -> tuple[str, str]:
        # Two functions have no method to be alike in, so a loader is told from a metric by name.
        is_loader = not origin.kind and origin.subject.startswith(("load_", "fetch_", "make_"))
        return origin.kind, origin.subject if by_subject else str(is_loader)

    taken = set(pairs.values())
    waiting: dict[tuple[str, str], list[_Origin]] = {}
    for old in reversed(olds):
        if old not in taken:
            waiting.setdefault(likeness(old), []).append(old)
    for new in news:
        if new not in pairs and waiting.get(likeness(new)):
            pairs[new] = waiting[likeness(new)].pop()


def _renamed(run: Run, origins: dict[str, str]) -> Run:
    def rename(name: str) -> str:
        key = key_of(name)
        if key.origin not in origins:
            return name
        origin = origins[key.origin]
        # A class that stands for another also does so where it calls itself.
        own, other = (key_of(each).maker.partition(".")[0] for each in (key.origin, origin))
        return key.moved_to(origin).replace(f">{own}.", f">{other}.", 1)

    def of_input(found: Fingerprint) -> Fingerprint:
        if found.digest.startswith(_FIT):
            return Fingerprint(_FIT + rename(found.digest.removeprefix(_FIT)))
        return found

    def of_call(call: Call) -> Call:
        return replace(
            call,
            name=rename(call.name),
            parent=call.parent and rename(call.parent),
            fitted_by=call.fitted_by and rename(call.fitted_by),
            inputs={path: of_input(found) for path, found in call.inputs.items()},
        )

    return replace(
        run,
        values={rename(name): value for name, value in run.values.items()},
        about={rename(n): replace(a, call=a.call and rename(a.call)) for n, a in run.about.items()},
        calls=[of_call(call) for call in run.calls],
    )
