"""Each example changes between an old release and the target, and its recipe undoes the change."""

import json
import math
import re
import subprocess
from pathlib import Path

import pytest

from harness.environments import Environments, Needs
from harness.explain.propose.catalogue import load_catalogue
from harness.releases import Catalogue
from harness.releases.release import PROJECT
from tests.recipes.examples import by_example, rewritten, script_of

pytestmark = pytest.mark.long

TARGET = "1.10.0"
_BASIC = ("pandas", "matplotlib", "pyyaml", "setuptools")
_ALL = ("pandas", "matplotlib", "xgboost", "lightgbm", "imbalanced-learn", "seaborn", "statsmodels")
OLD = {"1.5.2": _ALL, "1.2.2": _ALL, "1.0.2": _ALL, "0.21.3": _ALL, "0.19.2": _BASIC}
EXAMPLES = by_example()
EDGES = {edge: recipe for recipe in load_catalogue().recipe for edge in recipe.edges}
MOST_EDITS = 6  # each is a run of the user's script


def evaluated(environment, scripts, folder):
    """`scripts` says for each whether its makers are wanted."""
    asked, answered = folder / "examples.json", folder / "answers.json"
    asked.write_text(json.dumps(scripts))
    command = [environment.executable, Path(__file__).with_name("evaluate.py"), asked, answered]
    subprocess.run(command, cwd=folder, env=environment.variables(), check=True)
    return json.loads(answered.read_text())


def is_same(old, new):
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_same, old, new))
    if isinstance(old, int | float) and isinstance(new, int | float):
        return math.isclose(old, new, rel_tol=1e-6, abs_tol=1e-8)
    return old == new


def gives(answer, value):
    return "value" in answer and is_same(value, answer["value"])


def is_tried(recipe, answer):
    """An error may also follow from a silent change before it."""
    told = answer.get("error", "")
    if told and any(recipe.is_for_error(told, w) for w in re.findall(r"\w{3,}|\w+(?=\x27)", told)):
        return True
    return any(map(recipe.is_for_result, answer.get("makers", ())))


def fault(example, answers):
    """Return what is wrong with an example's recipe, if anything."""
    script = script_of(example)
    new, olds = answers[TARGET][script], [answers[release][script] for release in OLD]
    values = [old["value"] for old in olds if "value" in old]
    if not values:
        return f"It runs on no old release: {olds}"
    if not (lost := [value for value in values if not gives(new, value)]):
        return "It gives the old value without an edit."
    if not (tried := [recipe for recipe in EXAMPLES[example] if is_tried(recipe, new)]):
        return f"The recipe is not tried on {new}"
    edited = [answers[TARGET][each] for recipe in tried for each in rewritten(script, recipe)]
    if not any(gives(answer, value) for answer in edited for value in lost):
        return f"The edits give {edited}, and not one of {lost}"
    return ""


def scripts_for(release, examples):
    scripts = {}
    for example in examples:
        script, recipes = script_of(example), EXAMPLES[example]
        scripts[script] = release == TARGET and any(recipe.silent for recipe in recipes)
        for recipe in recipes if release == TARGET else ():
            scripts = dict.fromkeys(rewritten(script, recipe), False) | scripts
    return scripts


@pytest.fixture(scope="module")
def environments():
    catalogue, needs = Catalogue(), {**OLD, TARGET: (*_ALL, "pyyaml")}
    with Environments(catalogue) as built:
        yield {r: built.get(catalogue.exact(r), Needs(needs[r])) for r in needs}


@pytest.fixture(scope="module")
def answers(request, environments, tmp_path_factory):
    """Only the examples of the selected tests are run."""
    chosen = (item for item in request.session.items if "answers" in item.fixturenames)
    examples = [item.callspec.params["example"] for item in chosen if item.module is request.module]
    return {
        release: evaluated(
            environments[release], scripts_for(release, examples), tmp_path_factory.mktemp("run")
        )
        for release in (*OLD, TARGET)
    }


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_edit_gives_the_old_value(example, answers):
    assert not fault(example, answers)


@pytest.mark.parametrize("example", [e for e in EXAMPLES if EXAMPLES[e][0].changed_in])
def test_a_recipe_is_tried_on_every_release_that_it_mends(example, answers, environments):
    script, recipe = script_of(example), EXAMPLES[example][0]
    package = PROJECT if recipe.package == "sklearn" else recipe.package
    edited = [answers[TARGET][e] for each in EXAMPLES[example] for e in rewritten(script, each)]
    for release in OLD:
        value = answers[release][script].get("value", "raises")
        if not gives(answers[TARGET][script], value) and any(gives(e, value) for e in edited):
            assert recipe.may_concern(environments[release].packages[package]), release


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_error_sets_off_few_edits(example, answers):
    script = script_of(example)
    told = answers[TARGET][script].get("error", "")
    tried = [each for each in load_catalogue().recipe if each.is_for_error(told, "")]
    assert len({edited for each in tried for edited in rewritten(script, each)}) <= MOST_EDITS


@pytest.fixture(scope="module")
def edge_answers(environments, tmp_path_factory):
    scripts = {script_of(edge): False for edge in EDGES}
    edited = {
        each: False for e, recipe in EDGES.items() for each in rewritten(script_of(e), recipe)
    }
    return {
        release: evaluated(
            environments[release],
            edited if release == TARGET else scripts,
            tmp_path_factory.mktemp("edges"),
        )
        for release in ("0.21.3", "1.0.2", TARGET)
    }


@pytest.mark.parametrize("edge", EDGES)
def test_on_an_edge_case_the_edit_gives_the_old_value_or_raises_as_it_did(edge, edge_answers):
    script = script_of(edge)
    (edited,) = rewritten(script, EDGES[edge])
    new = edge_answers[TARGET][edited]
    olds = [edge_answers[release][script] for release in ("0.21.3", "1.0.2")]
    if values := [old["value"] for old in olds if "value" in old]:
        assert any(gives(new, value) for value in values), (olds, new)
    else:
        assert new.get("error", "").partition(":")[0] == olds[-1]["error"].partition(":")[0]


def test_every_new_home_exists(environments, tmp_path):
    homes = {home for home in load_catalogue().homes.values() if home != "six"}  # installed apart
    scripts = {f"import pkgutil\nfound = pkgutil.resolve_name({home!r})": False for home in homes}
    found = evaluated(environments[TARGET], scripts, tmp_path)
    assert [answer["error"] for answer in found.values() if "error" in answer] == []
