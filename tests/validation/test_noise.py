"""What each protocol of xiao2017 scores on simulated tables with nothing to find."""

import numpy as np
import pandas as pd
from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.papers.fitting import score_headline
from alzflow.papers.sample import load_sample
from vbm_cohort import paper_file, write_cohort

TABLES = 20


def test_nested_is_at_chance_and_the_published_protocol_is_not(tmp_path, capsys):
    scores = {protocol: [] for protocol in PROTOCOLS}
    for seed in range(TABLES):
        files = write_cohort(tmp_path / str(seed), {"AD": 54, "CN": 58}, 0, seed, n_texture=284)
        sample = load_sample(Task(("AD", "CN")), *files)
        for protocol, found in scores.items():
            found.append(score_headline("xiao2017", sample, protocol, paper_file(), seed=seed))
    means = pd.DataFrame({name: pd.DataFrame(found).mean() for name, found in scores.items()})
    with capsys.disabled():
        print(f"\nMean of {TABLES} simulated noise cohorts of 112 people")
        print(means.loc[["auc", "accuracy"]].round(3))
    assert np.abs(means.loc["auc", "nested"] - 0.5) <= 0.04
    assert means.loc["auc", "published"] > 0.7
