"""Four papers' peak memory on ten times their cohorts, from simulated features.

Only the first fold of each protocol is fitted, with all its models, on the largest task.
bench_huang.py has the fifth paper. Usage: bench_memory.py [PAPER ...]
"""

import sys
import tempfile
from pathlib import Path

from bench_huang import apart, timed
from bench_papers import BLOCKS, GROUPS, write_study
from children import ALZFLOW, measure

TIMES, MAX_GB = 10, 8
# Searches follow one another, so more of them take longer and no more memory.
CHEAPER = {
    "sanchez2021": {"searches": 2},
    "xiao2017": {"selection": {"k": [0], "c": 1}, "svm": {"c": [1], "gamma": [0.25]}},
}


def write_blocks(paper, folder):
    groups = {name: TIMES * size for name, size in GROUPS[paper].items()}
    if paper == "xiao2017":
        from vbm_cohort import write_cohort

        return write_cohort(folder, groups, effect=0.5, n_texture=284, voxel_mm=1.15)
    write_study(paper, folder, groups)
    measure(ALZFLOW, "run", folder, "features")
    blocks = {name: folder / f"results/features/{name}.tsv" for name in BLOCKS[paper]}
    return folder / "results/cohort/visits.tsv", blocks


def first_fold(paper, protocol, visits, blocks):
    from alzflow.evaluation.engine import cross_validate
    from alzflow.papers.fitting import make_plan
    from alzflow.papers.plan import Request
    from alzflow.papers.registry import PAPERS, folds_and_repeats
    from alzflow.papers.sample import load_sample
    from alzflow.settings.load import shipped

    settings = shipped(f"papers/{paper}") | CHEAPER.get(paper, {})
    admission = PAPERS[paper].admission(settings, protocol)
    samples = (load_sample(task, visits, blocks, (), admission) for task in PAPERS[paper].tasks)
    sample = max(samples, key=lambda sample: len(sample.labels))

    def fit():
        request = Request(sample, protocol, settings, folds_and_repeats(paper, {})[0], 1, 0)
        for trial in make_plan(paper, request).experiments:
            people = sample.participants, sample.labels, sample.task.classes
            cross_validate(trial.models, trial.folds[:1], *people)

    return len(sample.labels), *timed(fit)


def main(papers):
    peaks = []
    for paper in papers:
        with tempfile.TemporaryDirectory() as folder:
            files = apart(write_blocks, paper, Path(folder))
            for protocol in ("nested", "published"):
                people, _, cpu_seconds, peak = apart(first_fold, paper, protocol, *files)
                print(
                    f"{paper} {protocol}, one fold of {people} simulated people: "
                    f"{peak:.2f} GB (limit {MAX_GB}), {cpu_seconds:.0f} CPU s",
                    flush=True,
                )
                peaks.append(peak)
    return int(max(peaks) >= MAX_GB)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or GROUPS))
