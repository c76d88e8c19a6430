"""Whole runs by the clock, with where their time goes. They need an idle machine.

Usage: bench_study.py [help] [cores] [demo] [ixi] [download]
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
SNAKEMAKE = (ALZFLOW.with_name("snakemake"), "--snakefile", ROOT / "Snakefile")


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


def time_both(title, folder, commands):
    """Each command makes the same study from nothing, in the folder of its own name."""
    scores = []
    for name, command in commands.items():
        (folder / name).mkdir(exist_ok=True)
        cost = measure(*command, "--cores", 2, cwd=folder / name)
        report(f"{title} through {name}, on two cores", cost)
        table = seconds_by_rule(folder / name)
        print(table.assign(share=(table["seconds"] / (2 * cost.seconds)).round(2)).head(12))
        print(f"{table['jobs'].sum()} jobs held the cores for {table['seconds'].sum()} s")
        scores.append((folder / name / "results" / "xiao2017" / "metrics.tsv").read_bytes())
    print(f"Equal scores: {scores[0] == scores[1]}")
    return scores[0] == scores[1]


def time_xiao2017(title, folder, *source):
    targets = ["xiao2017", "report"]
    commands = {
        "alzflow": [ALZFLOW, "run", ".", *targets],
        "snakemake": [*SNAKEMAKE, *targets, "--configfile", "config.yaml"],
    }
    for name in commands:
        measure(ALZFLOW, "init", folder / name, *source)
    return time_both(title, folder, commands)


def time_demo(folder):
    commands = {"alzflow": [ALZFLOW, "demo", "."], "snakemake": [*SNAKEMAKE, "all", "audit"]}
    return time_both("The simulated demo", folder, commands)


def time_ixi(folder):
    skip_without_data()
    return time_xiao2017("80 IXI heads", folder, "--sheet", DATA / "ixi" / "cohort.csv")


def time_download(folder):
    download = folder / "download"
    report("Simulating", measure(ALZFLOW, "simulate", download, *DOWNLOAD))
    return time_xiao2017("The simulated download", folder, "--adni", download)


PARTS = {
    "help": time_help,
    "cores": time_cores,
    "demo": time_demo,
    "ixi": time_ixi,
    "download": time_download,
}

if __name__ == "__main__":
    met = []
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            met.append(PARTS[part](Path(scratch)))
    sys.exit(0 if all(met) else "A target was missed.")
