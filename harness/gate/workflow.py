"""The GitHub Actions workflows that `harness init` writes: on a schedule, and for pull requests."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

import jinja2

from harness.errors import UsageError

PATH = Path(".github", "workflows", "scikit-learn.yml")
PULL_REQUEST_PATH = PATH.with_name("dependencies.yml")
SOURCE_VARIABLE = "HARNESS_SOURCE"

# The folders of the cache that environments are made of. None holds a result.
_CACHED = ("environments", "interpreters", "libraries", "packages", "pool", "resolutions", "wheels")
_TEMPLATE = Path(__file__).with_name("templates") / "workflow.yml"


def render_workflow(
    origin: str | None,
    arguments: Sequence[str] = (),
    folder: str = ".",
    is_for_pull_requests: bool = False,
) -> str:
    """Without an `origin`, a variable of the repository has to say where the harness is."""
    # The usual `{{` belongs to GitHub's own expressions here.
    templates = jinja2.Environment(
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["scalar"] = _scalar
    base = ["--base", "HEAD^1"] if is_for_pull_requests else []
    return templates.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        origin=origin,
        variable=SOURCE_VARIABLE,
        command=shlex.join(["harness", "check", *arguments, *base]) + ' --out "$RUNNER_TEMP/check"',
        folder=folder,
        cached=_CACHED,
        is_for_pull_requests=is_for_pull_requests,
    )


def _scalar(text: str) -> str:
    """Users' text as one YAML string. No quoting keeps GitHub from evaluating an expression."""
    if "${{" in text or not text.isprintable():
        raise UsageError(f"{text!r} cannot be written into a workflow safely. Use another name.")
    return json.dumps(text, ensure_ascii=False) if "'" in text else f"'{text}'"
