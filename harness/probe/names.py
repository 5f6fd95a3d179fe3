"""How values and places are named in a record. The host reads these too."""

from typing import Any, Dict, Optional, Tuple

Place = Tuple[str, int, Optional[int]]  # file, line, cell

WRITTEN = "written@"  # a file that the run created, changed or deleted
FIGURE = "figure@"  # the data drawn in a figure
CAUGHT = "caught@"  # an error that the user's code caught
TEXT = "text@"  # all that one statement logged or wrote to a stream, other than by `print`
STREAMS = ("stdout@", "stderr@")  # what reached a descriptor and was not recorded as it was written
BY_LIBRARY = "library"  # the part of such a text that a library worded
VARIABLE = "variable@"  # what a variable of the script holds at the end
SETTINGS = "(settings)"  # the part of a shown or saved model that holds its parameters
MADE_UP = "made-up rows"  # the part of a saved model's answers that is about rows nobody has
ON_ROWS = " on "  # between a saved model's method and the title of a further set of rows
STYLE = "style"  # the part of a figure that says how its data is drawn
LATER = "#later"  # follows a statement's name: what it gave past a bound, joined


def as_json(place: Optional[Place]) -> Optional[Dict[str, Any]]:
    return place and {"file": place[0], "line": place[1], "cell": place[2]}
