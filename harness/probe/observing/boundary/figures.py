"""Record figures by what is drawn in them. Their pixels differ with every version."""

import functools
import hashlib
import os
import sys
from typing import Any, Dict, Optional, Set

from ... import excuses, names
from ...encoding import arrays
from ...encoding.leaves import Leaf
from ...imports import after_import
from ...intercept import intercept
from ..capture import pictures
from ..capture.recorder import Recorder
from . import drawn, styles

_RENDERERS = ("matplotlib",)


class Figures:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._pictures: Dict[str, styles.Libraries] = {}  # by the digest of their bytes
        self._open_files: Set[str] = set()  # that figures were saved into, and that may hold more
        after_import("matplotlib.figure", self._watch_saving)
        after_import("matplotlib.pyplot", self._watch_showing)
        after_import("matplotlib.contour", drawn.watch_contours)
        after_import(
            "matplotlib.axes._base", functools.partial(styles.watch_makers, recorder.places)
        )
        after_import("plotly.io._renderers", self._watch_plotly_showing)
        after_import("plotly.io._html", lambda module: self._watch_export(module.to_html))
        after_import("plotly.io._kaleido", lambda module: self._watch_export(module.to_image))

    def renderers_of(self, content: bytes, path: str = "") -> Optional[styles.Libraries]:
        """Return the libraries that drew it, or None if it is no picture of a recorded figure."""
        if path and os.path.basename(path) in self._open_files:
            return _RENDERERS
        return self._pictures.get(hashlib.sha1(content).hexdigest()) if self._pictures else None

    def note_open(self) -> None:
        registry = getattr(sys.modules.get("matplotlib._pylab_helpers"), "Gcf", None)
        managers = registry.get_all_fig_managers() if registry else []
        for manager in sorted(managers, key=lambda manager: manager.num):
            self._note(manager.canvas.figure)

    def _watch_saving(self, module: Any) -> None:
        def savefig(original: Any, args: Any, kwargs: Any) -> Any:
            target = args[1] if args[1:] else kwargs.get("fname")
            makers = self._note(args[0])
            result = original(*args, **kwargs)
            with self._recorder.inspect():
                self._note_picture(target, kwargs.get("format"), (*_RENDERERS, *makers))
            return result

        intercept(module.Figure.savefig, savefig)

    def _note_picture(self, target: Any, kind: Optional[str], libraries: styles.Libraries) -> None:
        content = None
        if isinstance(target, (str, os.PathLike)):
            path, default = os.fspath(target), sys.modules["matplotlib"].rcParams["savefig.format"]
            if kind is None and not os.path.splitext(path)[1][1:]:
                path = f"{path.rstrip('.')}.{default}"
            if os.path.isfile(path):
                with open(path, "rb") as file:
                    content = file.read()
        elif hasattr(target, "getvalue"):
            content = target.getvalue()
        else:
            stream = getattr(getattr(target, "_file", None), "fh", target)  # that of `PdfPages`
            self._open_files.add(os.path.basename(str(getattr(stream, "name", ""))))
        if content is not None:
            self._note_content(content, libraries)

    def _note_content(self, content: Any, libraries: styles.Libraries) -> None:
        content = content.encode() if isinstance(content, str) else content
        self._pictures[hashlib.sha1(content).hexdigest()] = libraries

    def _watch_plotly_showing(self, module: Any) -> None:
        """Nothing is shown: plotly would open a browser for each run, and wait for it."""
        intercept(module.show, lambda _, args, kwargs: self._note_plotly(args, kwargs))

    def _watch_export(self, function: Any) -> None:
        def export(original: Any, args: Any, kwargs: Any) -> Any:
            content = original(*args, **kwargs)
            self._note_plotly(args, kwargs)
            self._note_content(content, ("plotly", "kaleido"))
            return content

        intercept(function, export)

    def _note_plotly(self, args: Any, kwargs: Any) -> None:
        figure = args[0] if args else kwargs["fig"]
        pictures.note_plotly(self._recorder, figure, self._recorder.places.here())

    def _watch_showing(self, module: Any) -> None:
        def show(original: Any, args: Any, kwargs: Any) -> Any:
            self.note_open()
            return original(*args, **kwargs)

        intercept(module.show, show)

    def _note(self, figure: Any) -> styles.Libraries:
        """Record the figure, and return the libraries that styled it.

        A figure stays open without a screen, and counts again only once more is drawn in it.
        """
        recorder, parts = self._recorder, []
        with recorder.inspect():
            parts = list(drawn.contents(figure))
            data = (part for part in parts if not part[2])
            state = [(path, arrays.digest(arrays.canonical(value))) for path, value, _ in data]
            if vars(figure).get("_harness_state") != state:
                figure._harness_state = state
                place = recorder.places.here()
                label = recorder.places.label(place) if place else "end"
                name = recorder.numbered(names.FIGURE + label)
                for path, value, libraries in parts:
                    more = {"excuse": excuses.LAYOUT, "libraries": libraries} if libraries else {}
                    recorder.add_leaf(name, Leaf(path, value, None), "printed", place, **more)
        return tuple(sorted({library for part in parts for library in part[2]}))
