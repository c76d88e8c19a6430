"""`compare` and `audit` on simulated tables, step by step in one process."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from alzflow.comparison import audit_outputs, audit_summary, summary
from alzflow.comparison.fitting import fit_methods
from alzflow.comparison.people import choose_people
from alzflow.comparison.permutations import permute
from alzflow.comparison.roster import Method
from alzflow.comparison.stored import recall
from alzflow.settings.load import shipped
from alzflow.tsv import read_tsv, write_tsv

LDA = {"estimator": "sklearn.discriminant_analysis.LinearDiscriminantAnalysis"}


def own(name, *blocks, **settings):
    return Method(name, "own", list(blocks), settings=LDA | settings)


def paper(name, *blocks, **changes):
    return Method(name, "paper", list(blocks), settings=shipped(f"papers/{name}") | changes)


def people(per_class=30, seed=0):
    rng, n = np.random.default_rng(seed), 2 * per_class
    names = {"participant": [f"person{number:04}" for number in range(n)], "month": 0}
    return pd.DataFrame(names).assign(
        diagnosis=np.resize(["AD", "CN"], n),
        age=rng.normal(75, 6, n).round(1),
        sex=rng.choice(["F", "M"], n),
        site=[f"site {number // 2 % 3}" for number in range(n)],
    )


def block(visits, effect=0.0, width=4, seed=1):
    values = np.random.default_rng(seed).normal(size=(len(visits), width))
    values += effect * (visits["diagnosis"] == "AD").to_numpy()[:, None]
    return visits[["participant", "month"]].join(pd.DataFrame(values, visits.index).add_prefix("x"))


@dataclass
class Study:
    folder: Path
    visits: Path
    blocks: dict
    classes: tuple = ("AD", "CN")
    evaluation: dict = field(default_factory=lambda: {"folds": 3, "repeats": 1})

    @classmethod
    def of(cls, folder, visits, **tables):
        for name, table in {"visits": visits, **tables}.items():
            write_tsv(table, folder / f"{name}.tsv")
        return cls(folder, folder / "visits.tsv", {name: folder / f"{name}.tsv" for name in tables})

    def table(self, name):
        return read_tsv(self.folder / f"{name}.tsv")

    def choose(self, *methods, listed=False):
        """The common sample's labels, and why methods are left out."""
        chosen, roster = self.folder / "people.json", self.folder / "roster.json"
        entrants, files = list(map(asdict, methods)), (self.visits, self.blocks, chosen, roster)
        choose_people(self.classes, entrants, listed, 24, self.evaluation, 0, *files)
        refused = {m["name"]: m["left_out"] for m in recall(roster)["methods"] if m["left_out"]}
        return recall(chosen)["labels"], refused

    def compare(self, *methods):
        """Each method's AUC."""
        self.choose(*methods)
        files = {name: self.folder / f"{name}.json" for name in ("people", "roster")}
        fits = [self.folder / f"fit{number}.json" for number in range(len(methods))]
        for method, output in zip(methods, fits, strict=True):
            inputs = files["people"], self.visits, self._blocks_of(method)
            fit_methods([asdict(method)], self.evaluation, 0, *inputs, output)
        summary.summarise([files | {"fits": fits}], self.visits, self.folder / "compare")
        aucs = self.table("compare/metrics").query("metric == 'auc'")
        return dict(zip(aucs["model"], aucs["value"], strict=True))

    def audit(self, *methods, shares=((0, 1, 2),)):
        """The findings, as one text."""
        runs = [[self.folder / f"{m.name}{share[0]}.json" for share in shares] for m in methods]
        for method, outputs in zip(methods, runs, strict=True):
            for share, output in zip(shares, outputs, strict=True):
                inputs = self.visits, self._blocks_of(method)
                permute(asdict(method), self.classes, share, self.evaluation, 0, *inputs, output)
        files = self.visits, self.blocks, self.folder / "audit"
        audit_summary.summarise(runs, [self.classes], 24, [], 0, *files)
        return " ".join(audit_outputs.describe(self.folder / "audit")[0].notes)

    def _blocks_of(self, method):
        return {name: path for name, path in self.blocks.items() if name in method.blocks}
