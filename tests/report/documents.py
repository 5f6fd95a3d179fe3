"""Documents for the report's tests. Their changes come from the real comparison."""

import random
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from harness.compare import Comparer
from harness.records import (
    FORMAT,
    About,
    Call,
    Cause,
    Document,
    Experiment,
    Failure,
    Patch,
    Place,
    Region,
    Run,
    RunWarning,
    SavedModelCell,
    ScenarioResult,
)
from harness.records.upstream import Reseeding, Upstream
from harness.verdict import decide

ROLES = {"labels": "labels", "coef": "fitted", "SVC.score@2>labels": "labels"}
TYPES = {"f": "float64", "i": "int", "U": "str"}


def run(release, status="ok", values=None, **fields):
    values = ({"accuracy": 0.9} if status == "ok" else {}) if values is None else values
    about = {
        name: About(ROLES.get(name, "recorded"), TYPES[array.dtype.kind], array.shape)
        for name, array in zip(values, map(np.array, values.values()), strict=True)
    }
    if status == "error":
        fields.setdefault("error", Failure("TypeError", "no penalty", "Traceback: no penalty"))
    packages = {"scikit-learn": release.partition("+")[0], "numpy": "1.17.0"}
    return Run(
        release=release,
        status=status,
        python="3.7.12",
        packages=packages,
        values=values,
        about=about,
        **fields,
    )


def scenario(name, *runs, causes=None, **fields):
    ran = [each for each in runs if each.ran]
    changes = [change for pair in pairwise(ran) if (change := Comparer().change(*pair))]
    for change in changes:
        change.causes = (causes or {}).get(change.new, [])
    command = ["harness", "run", f"{name}.py"]
    comparisons = [Comparer().comparison(*pair) for pair in pairwise(ran)]
    fields |= {"changes": changes, "comparisons": comparisons, "command": command}
    return ScenarioResult(name=name, runs=list(runs), **fields)


def direct(name, *runs, **fields):
    """Only the ends were asked for. The runs between them were made to narrow its changes."""
    made = scenario(name, *runs, **fields)
    made.comparisons = [Comparer().comparison(runs[0], runs[-1])]
    return made


def going(*scenarios, **fields):
    """The document of someone who goes from the first release to the last."""
    runs = scenarios[0].runs
    return document(*scenarios, releases=[runs[0].release, runs[-1].release], **fields)


def measured(release, accuracy, auc):
    """A run of a script that records nothing, and has two metrics among other values."""
    values = {
        "confusion_matrix@4": ([[1, round(100 * accuracy)], [0, 9]], "score", "int", (2, 2)),
        "SVC.fit@3/intercept_": ([accuracy - 1], "fitted", "float64", (1,)),
        "accuracy_score@5": (accuracy, "score", "float64", ()),
        "roc_auc_score@6": (auc, "score", "float64", ()),
        "print@7/0": (f"Test accuracy: {accuracy}", "printed", "text", ()),
        "written@out/scores.csv/auc": ([auc], "printed", "float64", (1,)),
    }
    made = run(release, values={})
    for line, (name, (value, *about)) in enumerate(values.items(), 3):
        file = "out/scores.csv" if name.startswith("written") else None
        made.values[name] = value
        made.about[name] = About(*about, place=Place("train.py", line), file=file)
    return made


def scored(name, accuracies, **fields):
    runs = (run(release, values={"accuracy": value}) for release, value in accuracies.items())
    return scenario(name, *runs, **fields)


def document(*scenarios, **fields):
    fields.setdefault("releases", list(dict.fromkeys(r.release for s in scenarios for r in s.runs)))
    made = Document(format=FORMAT, scenarios=list(scenarios), explained=True, **fields)
    made.verdict = decide(made)
    return made


def solver_cause():
    return Cause(
        kind="default",
        subject="LogisticRegression.solver",
        file="train.py",
        line=12,
        source="model = LogisticRegression()",
        summary="The default went from 'liblinear' to 'lbfgs'.",
        verified=True,
        fix={"solver": "liblinear"},
        fixed_source='model = LogisticRegression(solver="liblinear")',
        holds_on=["0.22", "1.3.2"],
        experiments=[Experiment("0.22", "solver='liblinear'", "restores the old numbers")],
    )


def story(releases=("0.20.4", "1.9.1", "1.10.0")):
    """A silent collapse at 0.22, a slight shift at 1.4.0 and a break at 1.10.0."""

    def fitted(release, intercept, **fields):
        old = intercept > -0.1
        values = {
            "accuracy": 0.82 if old else 0.44,
            "intercept": intercept,
            "labels": [0, 1, 1, 0, 1] if old else [0] * 5,
            "coef": [[0.007, 0.02]],
            "step": [-0.5, -0.24, 0.0, 0.5],
            "loss": [0.70, 0.68, 0.69, 0.75],
        }
        rows = ["0001", "0011", "0111"] if old else ["0000"] * 3
        points = [(0.2, 0.2, 0)], [(0.8, 0.8, 1)]
        region = Region("fit@12", "LogisticRegression", ["0", "1"], (0.0, 1.0) * 2, rows, *points)
        region.features = ["sepal width", "petal length"]
        solver = {"solver": "liblinear" if old else "lbfgs"}
        call = Call("fit@12", "LogisticRegression", "fit", in_effect=solver)
        made = run(release, values=values, regions=[region], calls=[call], **fields)
        made.about["loss"] = replace(made.about["loss"], against="step")
        return made

    warning = RunWarning(
        "FutureWarning",
        "'penalty' was deprecated in version 1.8 and will be removed in 1.10.",
        Place("train.py", 12),
        deprecation=True,
    )
    train = scenario(
        "train",
        fitted("0.20.4", -0.003),
        fitted("0.21.3", -0.003 + 1e-12),
        fitted("0.22", -0.24119592, output="all done"),
        fitted("1.3.2", -0.24119592),
        fitted("1.4.0", -0.24119744),
        fitted("1.9.1", -0.24119744, warnings=[warning]),
        run("1.10.0", "error"),
        causes={"0.22": [solver_cause()]},
        inferred=["0.23.2", "1.0.2"],
    )
    steady = scored("steady", dict.fromkeys(releases, 0.9))
    return document(train, steady, releases=list(releases))


def with_upstream():
    """The story, with what scikit-learn did at 0.22."""
    made = story()
    (cause,) = made.scenarios[0].changes[0].causes
    cause.reseeding = Reseeding(seeds=0)
    cause.upstream = Upstream(
        pull_requests=[14704],
        changelog="Folds are even.",
        mention="likely",
        function="_make_test_folds",
        script="print(folds)",
    )
    return made


def detour():
    """A change at 0.22 that lasts, and a break at 1.0.1 that is over by 1.0.2."""
    diff = (
        "--- a/train.py\n+++ b/train.py\n@@ -3 +3 @@\n-model = SVC()\n+model = SVC(gamma='auto')\n"
    )
    runs = [measured("0.21.3", 0.629, 0.904), measured("0.22", 0.937, 0.984), run("1.0.1", "error")]
    runs += [measured(release, 0.937, 0.984) for release in ("1.0.2", "1.10.0")]
    return going(direct("train", *runs, patch=Patch(diff, holds_on=["0.22", "1.10.0"])))


def ported():
    """What `upgrade` stores: the last run is that of the edited code."""
    diff = "--- /dev/null\n+++ b/folds.json\n@@ -0,0 +1 @@\n+[[0, 1]]\n"
    patch = Patch(diff + detour().scenarios[0].patch.diff, ["1.10.0"], causes=[solver_cause()])
    train = direct("train", run("0.21.3"), run("1.10.0"), patch=patch, inferred=["1.3.2"])
    return going(train, command="upgrade")


def saying(text):
    """The story, with `text` wherever users' text can go."""
    made = story()
    train = made.scenarios[0]
    made.notes, made.platform = [text], text
    train.name, train.title, train.notes, train.command = text, text, [text], [text]
    train.patch = Patch(text, fails_on={"1.10.0": text}, notes=[text])
    train.saved_models = [SavedModelCell(text, "0.22", "1.4.0", "differs", text)]
    for each in train.runs:
        each.output, each.omitted, each.packages[text] = text, [text], text
        each.values = {text: text, **each.values}
        each.about = {text: About("recorded", "str"), **each.about}
        each.warnings = [RunWarning(text, text, Place(text, 1), deprecation=True)]
        for region in each.regions:
            region.subject, region.classes = text, [text, "1"]
            region.features = [text, text]
    train.runs[-1].error = Failure(text, text, text)
    for change in train.changes:
        change.summary, change.callouts, change.unstable = text, [text], [text]
        texts = ("subject", "file", "source", "summary", "fixed_source", "quote", "link")
        experiments = [Experiment("0.22", text, text)]
        words = dict.fromkeys(texts, text)
        change.causes = [
            Cause(kind="api", line=1, fix={text: text}, experiments=experiments, **words)
        ]
        change.causes[0].upstream = Upstream([1], text, True, "likely", text, script=text)
        for difference in change.differences:
            difference.summary = text
    made.scenarios.append(scenario(f"{text} 2", run("0.22", "unavailable", reason=text)))
    return made


def crowd(scenarios, releases):
    """Many scenarios, of which every other one changes somewhere."""
    chance = random.Random(0)
    names = [f"1.{minor}.0" for minor in range(releases)]
    made = []
    for number in range(scenarios):
        turn = chance.randrange(1, releases) if number % 2 else releases
        cause = Cause(kind="implementation", subject=f"Estimator{number}")
        accuracies = {name: 0.9 if at < turn else 0.5 for at, name in enumerate(names)}
        causes = {name: [cause] for name in names}
        made.append(scored(f"Estimator{number}", accuracies, causes=causes))
    return document(*made, command="atlas")
