"""Seeded random draws of shading, atrophy, size, pose, neck, face, skull, noise and voxels.

Every second IXI head of each age group, OAS1_0260 and the Siemens head were used to develop the
chain. The draws are made from the others.
"""

from itertools import repeat

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from agreement import show
from altered_heads import AOMIC
from conftest import STUDIES
from head_draws import Draw, Head, altered
from in_process import measure, side_by_side
from scipy.stats import fisher_exact

DRAWS = 200
# Each of the three heads at 1 mm is drawn this often, and IXI's in turn for the rest.
DRAWS_AT_1_MM = 4
LIMITS = pd.Series({"gm": 0.04, "hippocampi": 0.05})


def drawn(seed, path, files, resources):
    head = Head(nib.load(path), files)
    draw = Draw.random(seed, head.spacing.mean())
    image, planted = altered(head, draw)
    result = measure(image, resources)
    found = {name: result[name] / planted[name] for name in planted}
    missing = sum(volume is None for volume in result["regions"].values())
    row = vars(draw) | found | result["measures"] | {"missing": missing}
    return row | {"passed": not result["failures"], "reasons": result["reasons"]}


@pytest.fixture(scope="module")
def draws(ixi, hard_heads, altered, resources, shared_data):
    people = pd.read_csv(shared_data / "ixi" / "cohort.csv")
    people = people.sort_values(["diagnosis", "participant"])[1::2].sort_values("participant")
    coarse = [
        (ixi, one.participant, shared_data / "ixi" / one.t1, one.diagnosis == "older")
        for one in people.itertuples()
    ]
    fine = [(altered, "aomic", shared_data / AOMIC / "orig.mgz", False)] + [
        (hard_heads, f"life{name}", STUDIES / "life-size" / f"{name}.nii", True)
        for name in ("0139", "0143")
    ]
    heads = (fine * DRAWS_AT_1_MM + coarse * DRAWS)[:DRAWS]
    paths, files = zip(*((path, study.files(name)) for study, name, path, _ in heads), strict=True)
    rows = []
    results = side_by_side(drawn, range(DRAWS), paths, files, repeat(resources))
    for (study, name, _, old), row in zip(heads, results, strict=True):
        row["gm"] = row["gm"] / study.status(name)["volumes"]["gm"] - 1
        row["hippocampi"] = row["hippocampi"] / study.hippocampi()[name] - 1
        rows.append(row | {"head": name, "old": old})
        pd.DataFrame(rows).to_csv(STUDIES / "draws.csv", index=False)
    return pd.DataFrame(rows)


def test_usable_heads_pass(draws):
    failed = draws.loc[~draws["passed"], ["head", "reasons"]]
    show("Draws", f"{draws['passed'].sum()} of {len(draws)} pass\n{failed.to_string()}")
    assert draws["passed"].mean() >= 0.99


@pytest.mark.parametrize("group", ["old", "atrophy > 0.5"])
def test_the_old_and_the_atrophied_pass_as_often(draws, group):
    member = draws.eval(group)
    counts = [
        [np.sum(rows & one) for one in (draws["passed"], ~draws["passed"])]
        for rows in (member, ~member)
    ]
    show(f"Passed and failed: {group}, and the rest", str(np.array(counts).tolist()))
    assert fisher_exact(counts, alternative="less").pvalue > 0.05


@pytest.mark.parametrize("volume", LIMITS.index)
def test_what_passes_has_the_unaltered_heads_volume(draws, volume):
    error = draws.loc[draws["passed"], volume]
    within = error.abs() <= LIMITS[volume]
    show(f"Error of {volume}, {within.sum()} of {len(error)} within the limit", error.describe())
    assert within.all()
