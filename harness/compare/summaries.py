"""Sum a change up: first predictions and scores, then other outputs, then the inside of models."""

import math
from collections.abc import Sequence

from harness.compare.ledger import Ledger
from harness.compare.wording import worth_telling
from harness.probe import names
from harness.records import Difference, Key, key_of

_PREDICTIONS = ("labels", "clusters", "predicted")


def of_change(ledger: Ledger, differences: Sequence[Difference]) -> str:
    """Where no prediction or score moved, that comes first."""
    real = worth_telling(differences)
    if not real or any(found.role in (*_PREDICTIONS, "score") for found in real):
        return of_differences(differences)
    inside = [found for found in real if _is_inside(ledger, found)]
    outputs = [found for found in real if not _is_inside(ledger, found)]
    told = [_what_is_equal(ledger)] if ledger.has_finished else []
    told += [of_differences(outputs)] if outputs else []
    told += _of_models(ledger, inside) if inside else []
    return "; ".join(filter(None, told))


def is_inside(ledger: Ledger, differences: Sequence[Difference]) -> bool:
    """Whether models differ, and predictions or scores were compared and are equal."""
    real = worth_telling(differences)
    is_within = bool(real) and all(_is_inside(ledger, found) for found in real)
    return is_within and ledger.has_finished and bool(_what_is_equal(ledger))


def of_differences(differences: Sequence[Difference]) -> str:
    """Tell of a few: the labels, a score, and the largest shift of a fitted number."""
    if differences[0].severity == "equivalent":
        return differences[0].summary
    real = worth_telling(differences)

    def first(*roles: str) -> list[Difference]:
        own = (found for found in real if not found.name.startswith(names.VARIABLE))
        return [found for found in own if found.role in roles][:1]

    # The score that goes with the changed labels, or else the one that moved most.
    told = first("labels", "clusters")
    scores = [found for found in real if found.role == "score"]
    own = [found for found in scores if told and told[0].name.startswith(found.name + ">")]
    beside = [found for found in scores if told and found.summary.startswith("accuracy")]
    told += (own or beside or scores)[:1]
    told = told or first("predicted") or first("printed", "recorded")
    weights = [f for f in real if f.name.endswith(("/coef_", "/intercept_")) and f.total]
    fitted = [] if told and told[0].role in ("printed", "recorded") else first("fitted")
    fitted = [found for found in fitted if not (told and _is_of_trees(key_of(found.name)))]
    told += first("data") or weights[:1] or fitted or ([] if told else real[:1])
    caught = [found for found in real if found.name.startswith(names.CAUGHT)]
    told = caught[:1] + told
    return "; ".join(dict.fromkeys(found.summary for found in told))


def _is_inside(ledger: Ledger, found: Difference) -> bool:
    key, about = ledger.key(found.name), ledger.about.get(found.name)
    if about is None or found.name not in ledger.old.about:
        return False
    if key.is_output:
        return key.channel == "file" and (about.is_attribute or names.MADE_UP in key.part)
    return about.role == "fitted" or key.is_inner


def _what_is_equal(ledger: Ledger) -> str:
    """Count the rows that were predicted, and the scores, among what the user's code got."""
    rows = scores = 0
    for name, about in ledger.old.about.items():
        key = ledger.key(name)
        if about.role not in (*_PREDICTIONS, "score") or key.is_inner or key.last_part == "index":
            continue
        if ledger.entries[name].state not in ("same", "excused"):
            return ""
        if ledger.entries[name].state == "same" and about.role == "score":
            scores += about.type != "text"
        elif ledger.entries[name].state == "same":
            rows += math.prod(about.shape[:1])
    counts = [(rows, "prediction"), (scores, "score")]
    equal = " and ".join(f"{n:,} {noun}{'s' * (n > 1)}" for n, noun in counts if n)
    if rows + scores == 1:
        return f"its one {equal[2:]} is equal"
    return equal and f"all {equal} are equal"


def _of_models(ledger: Ledger, differences: Sequence[Difference]) -> list[str]:
    keyed = [(ledger.key(found.name), found) for found in differences]
    trees = [(key, found) for key, found in keyed if _is_of_trees(key) and not key.is_output]
    made_up = [found for key, found in keyed if names.MADE_UP in key.part]
    if trees:
        key, most = max(trees, key=lambda pair: pair[1].changed)
        which = "a tree"
        if "tree_/" not in key.part and most.changed > 1:
            which = f"{most.changed} of {most.total} trees"
        verb = "is" if which == "a tree" else "are"
        told = [f"{which} of {key.maker.partition('.')[0]} {verb} built another way"]
    else:
        told = [of_differences([found for found in differences if found not in made_up] or made_up)]
    if made_up and made_up[0].total:
        share = made_up[0].changed / made_up[0].total
        told.append(
            f"{math.ceil(100 * share)}% of the saved model's answers on made-up rows differ"
        )
    return told


def _is_of_trees(key: Key) -> bool:
    sums = ("feature_sum", "threshold_sum", "children_left_sum", "value_sum", "node_count")
    return key.last_part in sums or "tree_/" in key.part
