"""report.html: one file that needs no network."""

import base64
import hashlib
import re
from contextlib import suppress
from functools import cache
from importlib.resources import files

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined, Template
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from harness.cache import cache_root, write_whole
from harness.errors import WorkError
from harness.report.analysis import Analysis
from harness.report.analysis.history import Stretch, version
from harness.report.analysis.reasons import reach
from harness.report.analysis.saved_models import MARKS, model_grids
from harness.report.analysis.states import LEGEND, harm
from harness.report.analysis.upstream import pull_request_links, upstream_lines
from harness.report.folder import stamp
from harness.report.pictures import Gallery
from harness.report.views.page_data import page_json
from harness.text import clip, count, listing, printable

# Above this many values in all, arrays are shown by their first few items.
_MANY_VALUES = 20_000
_SCRIPTS = ("elements.js", "changes.js", "cell.js", "between.js", "grid.js", "page.js")


class _CompiledTemplates(BytecodeCache):
    """Saves each run from compiling the templates. A report needs no usable cache."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, WorkError):
            bucket.bytecode_from_string((cache_root() / "templates" / bucket.key).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, WorkError):
            write_whole(cache_root() / "templates" / bucket.key, bucket.bytecode_to_string())


@cache
def template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        bytecode_cache=_CompiledTemplates(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        clip=clip, counted=count, listing=listing, ticks=_ticks, prose=_prose
    )
    folder = files(__package__).joinpath("templates")
    style = folder.joinpath("page.css").read_text(encoding="utf-8")
    script = "\n".join(folder.joinpath(name).read_text(encoding="utf-8") for name in _SCRIPTS)
    environment.globals.update(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        stamp=stamp("report.html"),
        legend=LEGEND,
        marks=MARKS,
        model_grids=model_grids,
        reach=reach,
        upstream_lines=upstream_lines,
        pull_request_links=pull_request_links,
    )
    for name in environment.list_templates(extensions=["html"]):
        environment.get_template(name)
    return environment.get_template("page.html")


def render(analysis: Analysis, gallery: Gallery) -> str:
    histories = analysis.histories
    values = sum(len(run.values) for history in histories for run in history.runs.values())
    preview_items = 8 if values > _MANY_VALUES else 200
    data, shared = page_json(analysis, preview_items)
    page = template().render(
        document=analysis.document,
        verdict=analysis.verdict,
        scope=analysis.scope,
        notes=analysis.notes,
        target=analysis.target,
        has_patch_of=analysis.has_patch_of,
        has_two_sides=analysis.has_two_sides,
        findings=analysis.findings,
        passing=analysis.passing,
        deprecations=analysis.deprecations,
        columns=analysis.columns,
        releases=[release for column in analysis.columns for release in column],
        starts={column[0] for column in analysis.columns},
        has_inferred=any(each.inferred for history in histories for each in history.stretches),
        states={stretch.state for history in histories for stretch in history.stretches},
        # A long grid leads with what went wrong; a short one keeps the user's order.
        histories=sorted(histories, key=lambda h: harm(h.worst) if len(histories) > 20 else 0),
        gallery=gallery,
        data=data,
        shared=shared,
    )
    return printable(page)


def _prose(text: str) -> Markup:
    """Return the text with what stands between backticks set as code. All else stays text."""
    return Markup(re.sub(r"(`+)([^`\n]+)\1", r"<code>\2</code>", str(escape(text))))


def _ticks(stretch: Stretch) -> str:
    """A full dot for each release that was run, and a hollow one for each that is inferred."""
    dots = {run.release: "●" for run in stretch.runs if run.ran}
    dots.update(dict.fromkeys(stretch.inferred, "○"))
    return "".join(dots[release] for release in sorted(dots, key=version))
