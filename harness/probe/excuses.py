"""The one list of reasons for which a difference is no change, each with its evidence.

Each applies to single values. The probe marks what only it can know, and `compare` decides.
"""

IGNORED = "ignored in the settings"  # the user said so
INNER = "inside a library's own call"  # the user's code never saw it, and its result is compared
BOOKKEEPING = "bookkeeping"  # an iteration count, which is compared wherever the code puts it out
LIBRARY_PART = "part added or removed by a library"  # code that read it would fail, or show that
DEFAULT = "default of a library"  # neither side chose it, and the model's answers are compared
UNREAD = "part of a metric that is never read"  # no statement names its variable
UNUSED_DATA = "data that no result depends on"  # all else is the same
SIGN_FLIP = "sign of a component"  # flipping whole components makes the two equal
RENUMBERING = "numbering of clusters"  # renumbering makes the two equal
ENVIRONMENT = "description of the environment"  # it is each side's own version or process id
LAYOUT = "layout of another version"  # the library that laid it out differs, and the content not
SIZE = "size in memory or as a pickle"  # it moves in a run that differs in those sizes alone
VARIES = "timing or other reading"  # no Python code of the user's wrote it, and a repeat moves it
SET_ORDER = "order of a set"  # the same items change places in a repeat, or with the hash seed
WARNING = "warning"  # a library gave it, and it is listed by itself
PROGRESS = "progress log"  # a library wrote it during a call whose results are compared
FALLBACK_IMPORT = "fallback import"  # its handler imports something else
FALLBACK = "caught error without effect"  # a library raised it, and all else is the same
PIXELS = "pixels of a figure"  # what is drawn is compared, and matplotlib differs
CACHE = "cache file"  # a library keeps it for itself
EDIT = "added or replaced by the edit"  # the edited code has it in addition, or instead

ALL = tuple(value for name, value in list(globals().items()) if name.isupper())
