"""How changelogs speak of kinds of input, and of the ways in which results differ."""

import re
from collections.abc import Mapping

# A kind of input, and the words that tie an entry to it.
_TRAITS = {
    "sparse": r"\bsparse (?:in|mat|arr|data|X|and|or)|\b(?:is|are|with|for|on|and) sparse\b"
    r"|\bCS[RC]\b",
    "sample_weight": r"\bsample[_ ]weight|\b(?:null|zero|negative|unit)[- ]weight"
    r"|\bweighted (?:sam|dat)",
    "float32": r"float32|32[- ]bit(?! sys| plat| Py)|single[- ]precision",
    "missing": r"missing values|\bNaN values|\bnp\.nan\b",
    "dataframe": r"pandas|polars|data ?frame",
    "binary": r"\bbinary (?:class|outcome|target|problem|case)",
    "multiclass": r"\bmulti-?class\b(?![.=])",
    "multioutput": r"\bmulti-?(?:output|label|target)\b(?![.=])",
    "constant": r"(?<!almost )(?<!near[- ])\bconstant (?:\w+ )?(?:target|data|feature|column|input)"
    r"|\b(?:is|are|was) constant|\b(?:only one|a single) class\b|zero variance",
    "one column": r"\b(?:one|single) feature\b",
    "wide": r"n_features > n_samples|n_samples < n_features|more features than",
    "another platform": r"PyPy|Python 2|32[- ]bit (?:system|platform|Python)",
    "another array library": r"array[ _]API|PyTorch|CuPy",
}
# A way in which results differ, and the words for it.
_SYMPTOMS = {
    "not finite": r"\b(?:nans?|inf|infinit[ey]|finite|overflow|division by zero)\b",
    "shape": r"\b(?:shapes?|size|length|dimensions)\b",
    "precision": r"\bdtype|float(?:32|64)",
    "sign or order": r"\b(?:signs?|order|sorted)\b",
}
GAVE_NAN = re.compile(
    r"\b(?:return|caus|output|produc|result|lead|yield|g[ai]ve|avoid|prevent|instead)\w* "
    r"(?:\w+ ){0,2}(?:np\.)?(?:nans?|inf|infinite)\b",
    re.IGNORECASE,
)


def traits_in(text: str) -> set[str]:
    return _found(_TRAITS, text)


def symptoms_in(text: str) -> set[str]:
    return _found(_SYMPTOMS, text)


def _found(phrases: Mapping[str, str], text: str) -> set[str]:
    return {name for name, words in phrases.items() if re.search(words, text, re.IGNORECASE)}
