"""A made-up library with planted changes, and a runner that evaluates scripts against it.

A script's lines read `m0 = Alpha(depth=3).fit(data)`. A fit's number is a hash of everything that
it depends on, so two runs agree exactly when none of that differs.
"""

import ast
import random
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from harness.environments import Environment
from harness.explain.crossing import Blame
from harness.explain.editing.program import text_of
from harness.explain.lab import Setup
from harness.records import About, Call, Cause, Failure, Fingerprint, Place, Run
from harness.running import Outcome

OLD, NEW = "1.0", "2.0"
CLASSES = ("Alpha", "Beta", "Gamma")
OPTIONS = {"depth": ["low", "mid", "high"], "mode": ["fast", "exact"], "rule": ["a", "b", "c"]}
KINDS = ("default", "hidden default", "implementation", "lucky", "dependency", "renamed", "idle")


@dataclass(frozen=True)
class Planted:
    kind: str
    subject: str
    parameter: str


@dataclass
class World:
    planted: list[Planted]
    script: str
    can_cross: bool
    runs: list = field(default_factory=list)

    @classmethod
    def random(cls, seed):
        rng = random.Random(seed)
        spots = rng.sample([(c, p) for c in CLASSES for p in OPTIONS], rng.randint(1, 3))
        planted = [Planted(rng.choice(KINDS), *spot) for spot in spots]
        lines, data = [f"from sklearn.fake import {', '.join(CLASSES)}"], "data"
        for index in range(rng.randint(1, 4)):
            subject = rng.choice([each.subject for each in planted] + [*CLASSES])
            names = [
                n
                for n in OPTIONS
                if rng.random() < 0.25 or Planted("renamed", subject, n) in planted
            ]
            given = ", ".join(f"{name}={rng.choice(OPTIONS[name])!r}" for name in names)
            lines.append(f"m{index} = {subject}({given}).fit({data})")
            data = rng.choice(["data", f"m{index}"])  # a model may feed the next
        return cls(planted, "\n".join(lines) + "\n", rng.random() < 0.8)

    def has(self, kinds, subject, parameter=None):
        return any(
            each.kind in kinds and each.subject == subject and parameter in (None, each.parameter)
            for each in self.planted
        )

    def defaults(self, subject, release):
        """The signature. A hidden default is None on both sides, and is resolved out of sight."""
        found = {}
        for name, options in OPTIONS.items():
            is_new = release == NEW
            value = options[is_new and self.has(("default", "idle"), subject, name)]
            is_hidden = self.has(("hidden default", "lucky"), subject, name)
            is_renamed = is_new and self.has(("renamed",), subject, name)
            found[f"max_{name}" if is_renamed else name] = None if is_hidden else value
        return found

    def number(self, subject, parameters, fed, environment, seed):
        is_new, state = environment.release == NEW, [subject, fed]
        for name, options in OPTIONS.items():
            value = parameters.get(name, parameters.get(f"max_{name}"))
            if self.has(("lucky",), subject, name):
                # The code changed. One option draws at random, and hits the old number by luck.
                is_draw = value == options[1]
                state.append((is_new, seed) if is_draw and seed else is_new and not is_draw)
            elif not self.has(("idle",), subject, name):
                state.append(options[is_new] if value is None else value)
        state.append(is_new and self.has(("implementation",), subject))
        state.append(self.has(("dependency",), subject) and environment.packages["numpy"])
        return float(zlib.crc32(repr(state).encode()))

    def run_in(self, scenario, environment, intervention, limit=None):
        run = Run(release=environment.release, status="ok", packages=environment.packages)
        if scenario.entry == "describe":
            return Outcome(run, result=self._describe(scenario.options, environment.release))
        self.runs.append(intervention)
        numbers = {"data": 0.0}
        for node in ast.parse(text_of(scenario, scenario.path)).body[1:]:
            if intervention.watch:
                break
            construction, place = node.value.func.value, Place(scenario.path, node.lineno)
            subject, fed = construction.func.id, numbers[node.value.args[0].id]
            given = {each.arg: each.value.value for each in construction.keywords}
            defaults = self.defaults(subject, environment.release)
            defaults |= {
                n: v for _, s, n, v in intervention.defaults if s == subject and n in defaults
            }
            call = {"subject": subject, "module": "sklearn.fake", "place": place, "made_at": place}
            if unknown := sorted(given.keys() - defaults.keys()):
                name = f"{subject}@{place.line}"
                message = f"{subject}.__init__() got an unexpected keyword argument '{unknown[0]}'"
                run.status, run.error = "error", Failure("TypeError", message, "", place, name)
                run.calls.append(Call(name, raised=True, **call))
                break
            name = f"{subject}.fit@{place.line}"
            inputs = {f"parameters/{n}": Fingerprint(v) for n, v in given.items()}
            inputs["0"] = Fingerprint(str(fed))
            in_effect = defaults | given
            run.calls.append(
                Call(name, method="fit", given=given, in_effect=in_effect, inputs=inputs, **call)
            )
            number = self.number(subject, in_effect, fed, environment, intervention.reseed)
            numbers[node.targets[0].id] = run.values[f"{name}/score"] = number
            run.about[f"{name}/score"] = About("score", "float64", call=name, place=place)
        return Outcome(run, exported={"cpu": 0.0})

    def _describe(self, question, release):
        subject = question.get("dotted", "").rpartition(".")[2]
        if subject not in CLASSES:
            return None
        defaults = self.defaults(subject, release)
        options = {name: OPTIONS[name.removeprefix("max_")] for name in defaults}
        return {"exists": True, "parameters": [*defaults], "defaults": defaults, "options": options}

    @property
    def environments(self):
        return self

    def crossed(self, python, packages):
        return environment(packages["scikit-learn"], packages["numpy"])

    def blame(self, symptom):
        """What crossing the environments would show."""
        if not self.can_cross:
            return Blame(None)
        crossed = Setup(
            symptom.new.scenario,
            environment(NEW, OLD),
            symptom.new.intervention,
            symptom.new.excused,
        )
        is_numpys = symptom.differs(crossed, symptom.new)
        numpy = Cause(kind="dependency", subject="numpy", verified=True, versions=(OLD, NEW))
        return Blame(
            symptom.differs(symptom.old, crossed),
            [numpy] if is_numpys else [],
            (symptom.old, crossed),
        )


def environment(release, numpy):
    packages = {"scikit-learn": release, "numpy": numpy}
    return Environment(release, "3.12.0", Path(), packages, release + numpy, Path())
