"""huang2017's speed and memory on simulated volumes of the paper's size: 131 people, 6 visits.

`--voxel-mm 3` has a 27th of the voxels, and is held to no target. At 1 mm the temporary folder
needs 1.6 GB. The time of one follow-up scan is not measured here.
"""

import argparse
import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

PEOPLE, TRAINING_PEOPLE = 131, 118
PEER_VOXELS = 300
# Months of dementia, roughly as in the paper, and the stable.
COURSES = (12, None, 24, None, 12, None, 24, None, 6, None, 36, None, 12, 24, None)
MIN_SPEED_UP, MAX_FIT_SECONDS, MAX_EVALUATION_MINUTES, MAX_GB = 300, 30, 45, 4


def write_block(folder, people, voxel_mm):
    """The template, plus each person's smooth anatomy and ragged rim, atrophy, and noise."""
    import numpy as np
    from alzflow.files import write_json
    from alzflow.imaging.longitudinal.outputs import INTENSITY_STEP
    from alzflow.simulate.anatomy import anatomy
    from alzflow.tsv import write_tsv
    from intensity_cohort import MONTHS, courses
    from scipy.ndimage import gaussian_filter

    maps, random = anatomy(1), np.random.default_rng(0)
    grid = maps.t1.grid(voxel_mm)
    t1, loss = (maps.t1.like(data).resampled(grid) for data in (maps.t1.data, maps.t1_loss))
    mask = grid.like(t1.data > 0.15)
    typical, loss = (200 * volume.data[mask.data] for volume in (t1, loss))
    # Each person and scan takes its own stretch of these, since drawing them all would be slow.
    size = len(typical)
    smooth = gaussian_filter(random.standard_normal(grid.shape, np.float32), 2 / voxel_mm).ravel()
    smooth *= 25 / smooth.std()
    noise = 5 * random.standard_normal(3 * size, np.float32)
    inside = np.flatnonzero(mask.data)

    conversions = [COURSES[number % len(COURSES)] for number in range(people)]
    visits = courses(conversions).sort_values(["participant", "month"])
    folder.mkdir()
    with (folder / "intensity.npy").open("wb") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": (len(visits), size)}
        np.lib.format.write_array_header_1_0(file, header)
        for name in visits["participant"].unique():
            own = typical + smooth.take(inside + random.integers(len(smooth)), mode="wrap")
            own[own < 60] = -100
            for month in MONTHS:
                atrophy = (0.2 + month / 150) * bool(conversions[int(name[1:])])
                scan = own - atrophy * loss + noise[random.integers(2 * size) :][:size]
                file.write(np.clip(scan, 0, 250).astype(np.uint8).tobytes())
    scans = visits[["participant", "month"]].to_numpy().tolist()
    write_json(folder / "intensity.json", {"format": 1, "step": INTENSITY_STEP, "scans": scans})
    mask.like(mask.data.astype(np.uint8)).save(folder / "intensity_mask.nii.gz")
    write_tsv(visits, folder / "visits.tsv")
    return size


def files(folder):
    return folder / "visits.tsv", {"intensity": folder / "intensity.npy"}


def headline(folder):
    """The published protocol's, which fits every voxel twice, with its compiled code loaded."""
    import numpy as np
    from alzflow.methods.hierarchy import VoxelHierarchy
    from alzflow.papers.fitting import headline_of, make_plan
    from alzflow.papers.plan import Request
    from intensity_cohort import paper_file, sample_of

    sample = sample_of(files(folder), "published", paper_file())
    plan = make_plan("huang2017", Request(sample, "published", paper_file(), 10, 1, 0))
    model, _ = headline_of(plan)
    scans = model.estimator.series
    first_planes = type(scans)(np.ones((2, 4, 4), bool), scans.read, scans.scans)
    VoxelHierarchy(first_planes).fit(model.inputs, sample.labels)
    return model, sample.labels == "MCIc"


def voxel_fits(folder):
    """CPU seconds per voxel, on one core: ours with its reading, and scikit-learn's quickest."""
    import numba
    import numpy as np
    from alzflow.methods.batched_logistic import Training
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    numba.config.NUMBA_NUM_THREADS = 1
    threadpool_limits(1)
    model, positive = headline(folder)
    series, people, positive = (
        model.estimator.series,
        np.arange(TRAINING_PEOPLE),
        positive[:TRAINING_PEOPLE],
    )
    start = time.process_time()
    fits = list(series.selection_fits(people, Training(positive, balanced=False), 1))
    ours = (time.process_time() - start) / series.size
    confidence = np.concatenate([fit.confidence for fit in fits])

    voxels = np.random.default_rng(0).choice(series.size, PEER_VOXELS, replace=False)
    rows = series.selecting(people)
    tables = [series.unit * series.read(rows.ravel(), v, v + 1).reshape(rows.shape) for v in voxels]
    peers = {}
    for solver in ("newton-cholesky", "lbfgs"):
        start = time.process_time()
        with warnings.catch_warnings(action="ignore"):
            models = [LogisticRegression(solver=solver).fit(X, positive) for X in tables]
        seconds = (time.process_time() - start) / PEER_VOXELS
        theirs = [peer.score(X, positive) for peer, X in zip(models, tables, strict=True)]
        peers[solver] = seconds, np.isclose(theirs, confidence[voxels]).mean()
    return ours, peers


def timed(work):
    """Seconds on the clock and of CPU, and the process's peak resident gigabytes."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - wall, time.process_time() - cpu, peak * 1024 / 1e9


def one_fit(folder):
    model, positive = headline(folder)
    untuned = model.estimator.set_params(settings=model.estimator.settings[:1])
    return timed(lambda: untuned.fit(model.inputs[:TRAINING_PEOPLE], positive[:TRAINING_PEOPLE]))


def evaluation(folder):
    from alzflow.papers.fitting import fit
    from intensity_cohort import CONVERSION, paper_file

    task = "huang2017", CONVERSION.classes, "published"
    return timed(lambda: fit(*task, paper_file(), {}, 0, *files(folder), folder / "fit.json"))


def one_outer_fold(folder):
    """With every sweep and ablation, but two inner folds: more would need no more memory."""
    from alzflow.evaluation.engine import cross_validate
    from alzflow.papers.fitting import make_plan
    from alzflow.papers.plan import Request
    from intensity_cohort import paper_file, sample_of

    settings = paper_file()
    settings["published"]["inner_folds"] = 2
    sample = sample_of(files(folder), "published", settings)
    (trial,) = make_plan("huang2017", Request(sample, "published", settings, 10, 1, 0)).experiments
    people = sample.participants, sample.labels, sample.task.classes
    return timed(lambda: cross_validate(trial.models, trial.folds[:1], *people))


def apart(function, *arguments):
    """In a new process, whose peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def show(title, seconds, cpu_seconds, gigabytes):
    print(
        f"  {title}: {seconds:.1f} s ({cpu_seconds:.1f} s of CPU), {gigabytes:.2f} GB", flush=True
    )
    return seconds, gigabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voxel-mm", type=float, default=1.0)
    voxel_mm = parser.parse_args().voxel_mm
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root) / "paper"
        voxels = apart(write_block, folder, PEOPLE, voxel_mm)
        print(f"Simulated volumes: {PEOPLE} people, 6 visits, {voxels:,} voxels")
        ours, peers = apart(voxel_fits, folder)
        print(f"  voxel fits: {1e6 * ours:.2f} µs each")
        for solver, (seconds, same) in peers.items():
            print(
                f"  scikit-learn's {solver}: {1e6 * seconds:.0f} µs, {seconds / ours:.0f} times as "
                f"long; the same confidence at {same:.1%} of {PEER_VOXELS} voxels"
            )
        fit_seconds, _ = show("one fit of the hierarchy", *apart(one_fit, folder))
        seconds, peak = show("10 by 10 folds, sweeps and ablations", *apart(evaluation, folder))
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root) / "tenfold"
        voxels = apart(write_block, folder, 10 * PEOPLE, voxel_mm)  # 15 GB at 1 mm
        title = f"one outer fold of {10 * PEOPLE} people and {voxels:,} voxels"
        _, tenfold_peak = show(title, *apart(one_outer_fold, folder))
    met = (
        min(peers.values())[0] / ours >= MIN_SPEED_UP
        and fit_seconds < MAX_FIT_SECONDS
        and seconds < 60 * MAX_EVALUATION_MINUTES
        and max(peak, tenfold_peak) < MAX_GB
    )
    return int(voxel_mm == 1 and not met)


if __name__ == "__main__":
    sys.exit(main())
