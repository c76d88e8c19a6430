"""Four papers at their own cohort's size and default settings, from simulated features.

Usage: bench_papers.py [PAPER ...]
"""

import json
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from children import ALZFLOW, measure

sys.path.insert(0, str(Path(__file__).parents[1]))

CORES = 2
LIMIT_MINUTES = {"gupta2019": 10, "sheng2022": 10, "xiao2017": 15, "sanchez2021": 30}
# The most advanced disease first.
GROUPS = {
    "gupta2019": {"AD": 38, "MCIc": 46, "MCIs": 36, "CN": 38},
    "sheng2022": {"AD": 25, "LMCI": 25, "EMCI": 25, "CN": 25},
    "xiao2017": {"AD": 54, "MCI": 58, "CN": 58},
    "sanchez2021": {"AD": 18, "MCI": 50, "CN": 38},
}
BLOCKS = {
    "gupta2019": {"gm_brainnetome": 246, "pet_brainnetome": 246, "csf": 3, "apoe": 2},
    "sheng2022": {"thickness": 66, "volume": 29, "snp": 916},
    "sanchez2021": {"clinical": 700, "cognitive": 222, "csf": 3, "apoe": 2},
}


def write_study(paper, folder, groups):
    """Correlated measures, of which three in each block follow the disease, but not so closely
    that a search could stop early."""
    rng = np.random.default_rng(0)
    severity = np.repeat(np.linspace(1, 0, len(groups)), list(groups.values()))[:, None]
    n = len(severity)
    columns = {
        "participant": [f"p{number:04d}" for number in range(n)],
        "diagnosis": np.repeat(list(groups), list(groups.values())),
        "age": rng.uniform(60, 88, n).round(1),
        "sex": rng.choice(["F", "M"], n),
        "education": rng.integers(10, 21, n),
        "icv": rng.normal(1500, 130, n).round(),
    }
    for block, width in BLOCKS[paper].items():
        effect = severity * (np.arange(width) < 3)
        if block in ("snp", "apoe"):
            values = rng.binomial(2, rng.uniform(0.1, 0.4, width) + 0.15 * effect)
        else:
            values = 10 + rng.normal(size=(n, width)) + rng.normal(0, 0.5, (n, 1)) - effect
        columns |= {f"{block}_{at}": column for at, column in enumerate(values.T)}
    # With a CDR among the tests, sanchez2021 has three different feature sets.
    pd.DataFrame(columns).rename(columns={"cognitive_0": "cognitive_cdr"}).to_csv(
        folder / "people.csv", index=False
    )
    cohort = {"sheet": "people.csv", "blocks": {block: [f"{block}_*"] for block in BLOCKS[paper]}}
    (folder / "config.yaml").write_text(yaml.safe_dump({"cohort": cohort}))


def run_xiao2017(folder):
    """A sheet cannot hold voxels, so this calls what the rules call, on as many cores."""
    from alzflow.evaluation.tasks import PROTOCOLS
    from alzflow.papers.fitting import fit
    from alzflow.papers.registry import PAPERS
    from alzflow.papers.summary import summarise
    from alzflow.report.draw import draw
    from vbm_cohort import paper_file

    visits, results = folder / "visits.tsv", folder / "xiao2017"
    blocks = {"texture": folder / "texture.tsv", "vbm": folder / "vbm.npy"}
    fits, running = [], []
    with ProcessPoolExecutor(CORES) as pool:
        for protocol in PROTOCOLS:
            for task in reversed(PAPERS["xiao2017"].tasks):
                fits.append(results / f"{task.slug}_{protocol}.json")
                arguments = task.classes, protocol, paper_file(), {}, 0, visits, blocks, fits[-1]
                running.append(pool.submit(fit, "xiao2017", *arguments))
        for job in running:
            job.result()
    summarise(fits, results)
    draw("xiao2017", fits, results, paper_file("printed.yaml"), visits, None, folder / "resources")


def cost_of(paper, folder):
    if paper != "xiao2017":
        write_study(paper, folder, GROUPS[paper])
        return measure(ALZFLOW, "run", folder, paper, "--cores", CORES)
    from vbm_cohort import write_cohort

    # As many voxels as the template has grey matter at 1.5 mm.
    write_cohort(folder, GROUPS[paper], effect=0.5, n_texture=284, voxel_mm=1.15)
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    code = f"from bench_papers import *; run_xiao2017(Path({json.dumps(str(folder))}))"
    here = Path(__file__).parent
    return measure(sys.executable, "-c", code, cwd=here, env=os.environ | one_thread)


def main(papers):
    late = 0
    for paper in papers:
        with tempfile.TemporaryDirectory() as folder:
            cost = cost_of(paper, Path(folder))
        print(
            f"{paper}, {sum(GROUPS[paper].values())} simulated people: {cost.seconds:.0f} s on "
            f"{CORES} cores (limit {LIMIT_MINUTES[paper]} min), {cost.cpu_seconds:.0f} CPU s, "
            f"{cost.megabytes:.0f} MB",
            flush=True,
        )
        late += cost.seconds >= 60 * LIMIT_MINUTES[paper]
    return late


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or LIMIT_MINUTES))
