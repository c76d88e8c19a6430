"""Whole runs by the clock, with where their time goes. They need an idle machine.

Usage: bench_study.py [help] [cores] [download]
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd
from children import ALZFLOW, measure
from peers import DATA, ROOT, skip_without_data

HELP_SECONDS, TWO_CORES_RATIO = 0.3, 1.8
HEADS = 24
# As many people as sheng2022 has.
DOWNLOAD = ("--people", 100, "--voxel-mm", 1, "--images", "baseline")


def seconds_by_rule(study):
    """From Snakemake's records, of which a job has one for each output."""
    jobs = defaultdict(dict)
    for file in (study / ".snakemake" / "metadata").rglob("*"):
        record = json.loads(file.read_text()) if file.is_file() else {}
        if record.get("starttime"):
            jobs[record["rule"]][record["job_hash"]] = record["endtime"] - record["starttime"]
    rows = {rule: (len(times), round(sum(times.values()))) for rule, times in jobs.items()}
    table = pd.DataFrame.from_dict(rows, "index", columns=["jobs", "seconds"])
    return table.sort_values("seconds", ascending=False)


def report(title, cost):
    print(
        f"{title}: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} s of CPU, {cost.megabytes:.0f} MB"
    )


def time_help(folder):
    seconds = sorted(measure(ALZFLOW, "--help").seconds for _ in range(9))[4]
    print(f"alzflow --help: median {seconds:.2f} s (target {HELP_SECONDS})")
    return seconds < HELP_SECONDS


def time_cores(folder):
    """Raw IXI heads to their features, the template included."""
    skip_without_data()
    sheet = pd.read_csv(DATA / "ixi" / "cohort.csv").sample(HEADS, random_state=0)
    sheet["t1"] = [DATA / "ixi" / name for name in sheet["t1"]]
    sheet.to_csv(folder / "people.csv", index=False)
    seconds = []
    for cores in (1, 2):
        study = folder / f"cores{cores}"
        measure(ALZFLOW, "init", study, "--sheet", folder / "people.csv")
        cost = measure(ALZFLOW, "run", study, "features", "--cores", cores)
        report(f"{HEADS} IXI heads with --cores {cores}", cost)
        seconds.append(cost.seconds)
    print(seconds_by_rule(study).head())
    print(f"Two cores against one: {seconds[0] / seconds[1]:.2f} (target {TWO_CORES_RATIO})")
    return seconds[0] >= TWO_CORES_RATIO * seconds[1]


def time_download(folder):
    """A simulated download at 1 mm to xiao2017's figures, through plain Snakemake."""
    download, study = folder / "download", folder / "study"
    report("Simulating", measure(ALZFLOW, "simulate", download, *DOWNLOAD))
    measure(ALZFLOW, "init", study, "--adni", download)
    options = ["--snakefile", ROOT / "Snakefile", "--configfile", "config.yaml", "--cores", 2]
    cost = measure(ALZFLOW.with_name("snakemake"), "xiao2017", "report", *options, cwd=study)
    report("The simulated download, on two cores", cost)
    print(seconds_by_rule(study).head(10))
    return True


PARTS = {"help": time_help, "cores": time_cores, "download": time_download}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        met = [PARTS[part](Path(scratch)) for part in sys.argv[1:] or PARTS]
    sys.exit(0 if all(met) else "A target was missed.")
