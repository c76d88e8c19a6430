"""Simulated feature tables with gupta2019's blocks, classes and sizes."""

import numpy as np
import pandas as pd
from alzflow.evaluation.tasks import Task
from alzflow.papers.gupta2019.entry import PAPER
from alzflow.papers.sample import load_sample
from alzflow.settings.load import load_settings
from alzflow.tsv import write_tsv

PAPER_SIZES = {"AD": 38, "MCIc": 46, "MCIs": 36, "CN": 38}
BURDEN = {"AD": 1.0, "MCIc": 0.7, "MCIs": 0.3, "CN": 0.0}
# Diagnoses at baseline and two years on.
COURSE = {"AD": ("AD", "AD"), "MCIc": ("MCI", "AD"), "MCIs": ("MCI", "MCI"), "CN": ("CN", "CN")}
SMALL = {
    "ranks": [2, 5],
    "embedding": {"trees": 5},
    "svm": {"c": [1, 9], "gamma": [0.1, 1]},
    "inner_folds": 3,
    "published": {"repeats": 3, "folds": 3},
}


def settings(**changes):
    return load_settings([], {"gupta2019": changes})["gupta2019"]


def write_tables(folder, sizes=PAPER_SIZES, imaging=1.0, fluid=1.0, seed=0, regions=246):
    """Dementia moves a twelfth of the regions by `imaging`, and CSF by `fluid`, in units of their
    own noise. `fluid` also scales the excess of APOE e4. Returns the visits and the blocks."""
    rng = np.random.default_rng(seed)
    classes = np.repeat(list(sizes), list(sizes.values()))
    n, burden = len(classes), np.array([[BURDEN[name]] for name in classes])

    def regional():
        shared = rng.normal(0, 0.7, (n, 1))
        networks = rng.normal(size=(n, 6)) @ rng.normal(0, 0.2, (6, regions))
        affected = np.arange(regions) < regions / 12
        return rng.normal(size=(n, regions)) + shared + networks - imaging * burden * affected

    values = {
        "apoe": np.sort(3 + (rng.random((n, 2)) < 0.14 + 0.25 * fluid * burden)),
        "csf": rng.normal(size=(n, 3)) + fluid * burden * [-1, 1, 1],
        "gm_brainnetome": regional(),
        "pet_brainnetome": regional(),
    }
    people = pd.DataFrame({"participant": [f"p{at:04d}" for at in range(n)], "month": 0})
    folder.mkdir(parents=True, exist_ok=True)
    blocks = {block: folder / f"{block}.tsv" for block in values}
    for block, table in values.items():
        write_tsv(people.join(pd.DataFrame(table).add_prefix(f"{block}_")), blocks[block])
    people = people.assign(
        age=rng.normal(75, 6, n).round(1), sex=rng.choice(["F", "M"], n), site="A"
    )
    visits = [
        people.assign(month=24 * at, diagnosis=[COURSE[name][at] for name in classes])
        for at in (0, 1)
    ]
    write_tsv(pd.concat(visits), folder / "visits.tsv")
    return folder / "visits.tsv", blocks


def read_sample(visits, blocks, classes=("AD", "CN")):
    return load_sample(Task(classes), visits, blocks, (), PAPER.admission({}, "nested"))
