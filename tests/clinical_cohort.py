"""A small simulated cohort of tables, as the feature files that sanchez2021 reads."""

import numpy as np
import pandas as pd
import yaml
from alzflow.evaluation.tasks import Task
from alzflow.layout import workflow_root
from alzflow.papers.sample import load_sample
from alzflow.papers.sanchez2021.entry import PAPER
from alzflow.tsv import write_tsv

(OWN_TASK,) = PAPER.tasks
PAPER_GROUPS = {"AD": 17, "MCI": 51, "CN": 35}
FEW_SEARCHES = {"searches": 6, "search": {"generations": [3, 8]}, "selection": {"repeats": 2}}


def paper_file(suffix="yaml"):
    path = workflow_root() / "config" / "papers" / f"sanchez2021.{suffix}"
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def paper_settings(**changes):
    settings = paper_file()
    for key, value in changes.items():
        settings[key] = settings[key] | value if isinstance(value, dict) else value
    return settings


def write_cohort(folder, groups, effect=1.0, seed=0, n_laboratory=12):
    """The first of `groups` differs in MMSE, CDRSB and tau. Returns visits and blocks."""
    rng = np.random.default_rng(seed)
    diagnoses = np.repeat(list(groups), list(groups.values()))
    n, shift = len(diagnoses), effect * (diagnoses == next(iter(groups)))
    people = pd.DataFrame({"participant": [f"p{i:04}" for i in rng.permutation(n)], "month": 0})
    tables = {
        "clinical": pd.DataFrame(rng.normal(size=(n, n_laboratory))).add_prefix("lab"),
        "cognitive": pd.DataFrame(
            {"MMSE": rng.normal(28 - 3 * shift), "CDRSB": rng.normal(1 + 2 * shift)}
        ),
        "csf": pd.DataFrame(
            {"tau": rng.normal(230 + 120 * shift, 60), "abeta42": rng.normal(1000, 300, n)}
        ),
    }
    folder.mkdir(parents=True, exist_ok=True)
    visits = people.assign(diagnosis=diagnoses, age=rng.uniform(60, 90, n))
    write_tsv(visits, folder / "visits.tsv")
    for name, table in tables.items():
        write_tsv(people.join(table), folder / f"{name}.tsv")
    return folder / "visits.tsv", {name: folder / f"{name}.tsv" for name in tables}


def sample_of(files, classes=OWN_TASK.classes):
    return load_sample(Task(classes), *files, (), PAPER.admission(paper_file(), "nested"))
