"""The atlas's fixed data.

Every number comes from `Random.random`, whose sequence Python keeps the same on all versions.
NumPy only holds the results. Names that end in `_new` are the rows that a model is tried on.
"""

from random import Random

import numpy as np

_ROWS = 45
_NEW_ROWS = 9
_CENTRES = ((-0.9, 0.4, 0.1, -0.3), (0.2, -0.5, 0.5, 0.1), (0.8, 0.3, -0.3, 0.6))
_WORDS = ("The", "red", "fox", "Café", "naïve", "it's", "e-mail", "42", "a", "runs", "and", "dog")
_draw = Random(2011).random


def _noise(width: float) -> float:
    return width * (_draw() + _draw() + _draw() - 1.5)


# Three classes of unequal size that overlap a little, in no order.
_classes = [int(3 * _draw() ** 1.2) for _ in range(_ROWS)]
_rows = [[round(centre + _noise(0.75), 6) for centre in _CENTRES[label]] for label in _classes]
# Each new row lies between two known ones: near enough to have neighbours, and often near a border.
_rows += [[0.6 * a + 0.4 * b for a, b in zip(*_rows[i : i + 2])] for i in range(_NEW_ROWS)]
_classes += _classes[:_NEW_ROWS]
_amounts = [round(9 + 4 * a - 2 * b + c + _noise(1.5), 6) for a, b, c, _ in _rows]
_counts = [[min(3, int(2.5 * abs(cell + 0.3))) for cell in row] for row in _rows]
_texts = [" ".join(_WORDS[int(len(_WORDS) * _draw())] for _ in range(6)) for _ in _rows]

_all = {
    "X": np.array(_rows),
    "counts": np.array(_counts),
    "gaps": np.array([[np.nan if _draw() < 0.1 else cell for cell in row] for row in _rows]),
    "labels": np.array(_classes),
    "binary": np.array([int(label > 0) for label in _classes]),
    "tags": np.array([[int(a > 0), int(b > 0), int(c + d > 0.3)] for a, b, c, d in _rows]),
    "amounts": np.array(_amounts),
    "targets": np.array([[y, row[3] + _noise(0.5)] for y, row in zip(_amounts, _rows)]),
}
X, X_new = np.split(_all["X"], [_ROWS])
counts, counts_new = np.split(_all["counts"], [_ROWS])
gaps, gaps_new = np.split(_all["gaps"], [_ROWS])
labels, labels_new = np.split(_all["labels"], [_ROWS])
binary, binary_new = np.split(_all["binary"], [_ROWS])
tags, tags_new = np.split(_all["tags"], [_ROWS])
amounts, amounts_new = np.split(_all["amounts"], [_ROWS])
targets, targets_new = np.split(_all["targets"], [_ROWS])

column = X[:, 0].copy()
column_new = (column[:_NEW_ROWS] + column[-_NEW_ROWS:]) / 2  # within the known range
texts, texts_new = _texts[:_ROWS], _texts[_ROWS:]
word_lists, word_lists_new = ([text.split() for text in part] for part in (texts, texts_new))
records, records_new = (
    [{word: words.count(word) for word in words} for words in part]
    for part in (word_lists, word_lists_new)
)
kernel = kernel_new = np.array([[1 / (1 + abs(a - b)) for a in column[:6]] for b in column[:6]])
images = images_new = np.array([_draw() for _ in range(200)]).reshape(2, 10, 10)
groups = np.array([int(7 * _draw()) for _ in range(_ROWS)])

# What an imperfect model might say, for the metrics. The scores have ties.
labels_guess = np.array([label if _draw() < 0.7 else int(3 * _draw()) for label in labels])
binary_guess = np.minimum(labels_guess, 1)
binary_scores = np.array([int(2 + 10 * _draw() + 6 * label) / 20 for label in binary])
tag_scores = np.array([[0.7 * _draw() + 0.3 * tag for tag in row] for row in tags])
amounts_guess = np.array([amount + _noise(2) for amount in amounts])
