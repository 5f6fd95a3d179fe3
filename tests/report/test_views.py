import io
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from harness.records import About
from harness.report import print_summary, short_markdown, write_results
from harness.report.analysis import analyse
from harness.report.pictures import Gallery
from harness.report.privacy import scrub
from harness.report.views import markdown_text, page
from harness.text import one_line
from tests.report.documents import (
    crowd,
    document,
    ported,
    run,
    saying,
    scenario,
    story,
    with_upstream,
)

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def printed(made):
    console = Console(file=io.StringIO(), width=80)
    print_summary(made, console)
    return console.file.getvalue()


def everything(made, out):
    write_results(made, out)
    files = [path.read_text(encoding="utf-8") for path in out.rglob("*") if path.is_file()]
    return "\n".join([*files, printed(made), short_markdown(made)])


def test_the_terminal_folds_releases_and_gives_cause_line_and_fix():
    text = " ".join(printed(story()).split())
    assert "0.22 to 1.3.2 2/4 ≠ changed 0.44 -0.241" in text
    assert "Changed default: LogisticRegression.solver (verified)" in text
    assert "train.py:12" in text
    assert 'Fix model = LogisticRegression(solver="liblinear")' in text


def test_the_terminal_and_markdown_say_what_upstream_did(tmp_path):
    made = with_upstream()
    write_results(made, tmp_path)
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    for text in (" ".join(printed(made).split()), short_markdown(made), report):
        assert "pull request 14704" in text and "_make_test_folds" in text and "--seeds 10" in text
    assert "print(folds)" in report


def test_a_terminal_without_unicode_gets_ascii():
    output = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    print_summary(saying("模型"), Console(file=output, width=80))
    assert b"! changed  0.21.3 > 0.22  ??" in output.buffer.getvalue()


def test_a_classification_report_is_no_figure_of_the_table():
    name = "classification_report@5"
    runs = [run("1.3.2"), run("1.4.0")]
    for each in runs:
        each.values, each.about = {name: "precision recall"}, {name: About("score", "text")}
    assert "precision" not in printed(document(scenario("train", *runs)))


@pytest.mark.parametrize("is_usable", [True, False])
def test_the_page_is_the_same_whatever_the_cache_holds(tmp_path, monkeypatch, is_usable):
    cache = tmp_path / "cache"
    if not is_usable:
        cache.write_text("a file in the folder's place")
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(cache))
    sources = []
    for _ in range(2):
        page.template.cache_clear()
        sources.append(page.render(analyse(story()), Gallery()))
    assert sources[0] == sources[1]
    assert (cache / "templates").is_dir() == is_usable


def test_a_patch_of_very_long_lines_does_not_flood_the_terminal():
    made = ported()
    made.scenarios[0].patch.diff += "+" + "cell " * 10_000 + "\n"
    assert 0 < printed(made).count("cell") < 100


def test_a_line_of_the_patch_is_not_broken_in_two():
    made, line = ported(), "+model = SVC(" + "option=1, " * 12 + ")"
    made.scenarios[0].patch.diff += line + "\n"
    assert line in printed(made).splitlines()


def test_many_scenarios_stay_short():
    made = crowd(250, 18)
    assert len(printed(made).splitlines()) < 70
    assert len(short_markdown(made)) < 5000
    assert "115 more findings" in short_markdown(made)


def test_the_terminal_takes_no_orders_from_users_text():
    text = printed(saying("[/bold]\x1b]0;title\x07:smile:"))
    assert "[/bold]]0;title:smile:" in text
    assert "\x1b" not in text


def test_the_markdown_opens_with_findings_and_has_the_good_and_bad_table(tmp_path):
    write_results(story(), tmp_path)
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert report.index("## Findings") < report.index("## Good and bad")
    assert "| 0.20.4 to 0.21.3 | ✅ good 0.82 | ✅ good 0.9 |" in report
    assert "| 0.22 to 1.3.2 | ❌ bad 0.44 | *✅ good 0.9 (inferred)* |" in report
    shown = set(re.findall(r"\]\((pictures/.*?)\)", report))
    assert shown == {f"pictures/{path.name}" for path in (tmp_path / "pictures").iterdir()}


def test_the_pictures_show_the_data(tmp_path):
    write_results(story(), tmp_path)

    def words(name):
        return list(ElementTree.parse(tmp_path / f"pictures/train.{name}.svg").getroot().itertext())

    assert "one class everywhere" in words("after")
    assert "one class everywhere" not in words("before")
    assert "minimum at -0.24" in words("curve1")
    assert {"01101", "00000"} <= set(words("flips"))
    assert {"accuracy", "intercept", "0.82", "0.44", "✗ 1.10.0"} <= set(words("trend"))


def test_users_text_adds_no_markup_to_markdown_or_pictures(tmp_path):
    def tags(text):
        out = tmp_path / str(len(text))
        write_results(saying(text), out)
        reports = [(out / name).read_text(encoding="utf-8") for name in ("report.md", "summary.md")]
        trees = [ElementTree.parse(path) for path in sorted(out.glob("pictures/*"))]
        drawn = {node.tag for tree in trees for node in tree.iter()}
        return re.findall(r"<(?!code)(\w+)", MARKDOWN.render("\n".join(reports))), drawn

    assert tags("# <img src=x> | [a](b) *c* &\n```\n</details>\x01") == tags("plain")


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.text("a1 _*`\\|<>[]()!#&;~-+=.:/\n", min_size=1).filter(str.strip))
def test_escaped_text_renders_as_itself(text):
    for escape in (markdown_text.text, markdown_text.code):
        for source in (escape(text), markdown_text.table([escape(text)], [])):
            (inline,) = (token for token in MARKDOWN.parse(source) if token.type == "inline")
            assert {child.type for child in inline.children} <= {"text", "code_inline"}
            shown = "".join(child.content for child in inline.children)
            assert shown.replace("\u200b", "") == one_line(text)


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("key s3cr3t-value here", "s3cr3t-value"),
        ("https://ann:pa55@word@mirror.example/simple", "pa55"),
        ("bad password index-pw-1", "index-pw-1"),
        ('File "/srv/people/ann/train.py"', "people"),
        ("/Users/robert/data.csv", "robert"),
        (r"C:\\Users\\robert\\data.csv", "robert"),
    ],
)
def test_secrets_and_homes_reach_no_output(tmp_path, monkeypatch, text, private):
    monkeypatch.setenv("HOME", "/srv/people/ann")
    monkeypatch.setenv("USERPROFILE", "/srv/people/ann")
    monkeypatch.setenv("SERVICE_API_TOKEN", "s3cr3t-value")
    monkeypatch.setenv("PIP_INDEX_URL", "https://ann:index-pw-1@mirror.example/simple")
    assert private not in everything(saying(text), tmp_path)


def test_scrubbing_harms_no_number_and_no_fixed_word(monkeypatch):
    monkeypatch.setenv("PIN_SECRET", "24119592")
    monkeypatch.setenv("DB_PASSWORD", "recorded")
    monkeypatch.setenv("CACHE_KEY", "1.10.0")
    assert scrub(story()) == story()
