"""`alzflow run`: Snakemake, with the study's settings and a quieter display."""

import os
import sys
from argparse import Namespace
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from snakemake import cli
from snakemake.exceptions import CliException
from snakemake.resources import Resources
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from alzflow.cli import progress
from alzflow.cohort.index import Index
from alzflow.cohort.scope import T1
from alzflow.errors import InputError
from alzflow.layout import study_config, workflow_root
from alzflow.settings.load import Settings, load_settings
from alzflow.settings.places import require_cohort
from alzflow.settings.validation import nearest
from alzflow.workflow import brainnetome, paths, prediction, targets
from alzflow.workflow.launcher import QUOTES_LOGS
from alzflow.workflow.lock import hold_study
from alzflow.workflow.plan import Plan
from alzflow.workflow.records import require_records
from alzflow.workflow.study import CONCLUDES, closing_notices
from alzflow.workflow.targets import TARGETS

# Snakemake's options that show or tidy something, and so may be used beside a live run.
_ENQUIRIES = ("dryrun", "dag", "rulegraph", "filegraph", "list", "summary", "lint", "unlock")


def run(study: Path, forwarded: list[str], say_where: bool = True) -> int:
    config = study_config(study)
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_alzflow", progress)
    # One crashed scan should not waste the rest of a night's run.
    defaults = ["--keep-going", "--rerun-incomplete", "--scheduler=greedy"]
    # That of plain Snakemake, which holds nothing more, would announce itself.
    defaults.append("--workflow-profile=none")
    places = [f"--snakefile={workflow_root() / 'Snakefile'}", f"--directory={study.resolve()}"]
    try:
        parser, options = cli.parse_args([*defaults, *places, *_with_shipped_profiles(forwarded)])
        options.configfile = [config, *map(Path, options.configfile or [])]
        settings = _check_before_writing(study, options)
        _use_this_machine(options)
        if _runs_jobs(options) and hold_study(study.resolve()):
            # Snakemake's own lock outlives a kill, and then has to be removed by hand.
            options.nolock = True
        talkative = not _runs_jobs(options) or options.verbose or options.printshellcmds
        if not (talkative or options.logger or options.quiet is not None):
            options.logger = ["alzflow"]
            os.environ[QUOTES_LOGS] = "1"
        os.environ[CONCLUDES] = "1"
        succeeded = cli.args_to_api(options, parser)
    except (CliException, ValueError) as error:
        raise InputError(f"Snakemake refused its options: {error}") from error
    if not succeeded:
        print("The run did not finish. The same command goes on from here.", file=sys.stderr)
        return 1
    if _runs_jobs(options):
        if say_where:
            _say_where(study, settings, options.targets)
        for line in closing_notices(study, options.targets or ["all"]):
            print(line, file=sys.stderr)
    return 0


def _with_shipped_profiles(forwarded: list[str]) -> list[str]:
    """`--profile slurm` means ours, unless the user has one of that name."""
    words = [
        part
        for word in forwarded
        for part in (word.split("=", 1) if word.startswith("--profile=") else [word])
    ]
    shipped = {path.name: str(path) for path in (workflow_root() / "config/profiles").iterdir()}
    return [
        shipped[word]
        if before == "--profile" and word in shipped and not cli.get_profile_dir(word)
        else word
        for before, word in pairwise(["", *words])
    ]


def _runs_jobs(options: Namespace) -> bool:
    return not any(value for name, value in vars(options).items() if name.startswith(_ENQUIRIES))


def _check_before_writing(study: Path, options: Namespace) -> Settings:
    for target in options.targets:
        if target not in TARGETS and "/" not in target:
            raise InputError(f"`{target}` is not a target. {nearest(target, TARGETS)}")
    settings = load_settings(options.configfile, cli.parse_config(options.config))
    require_cohort(settings["cohort"], study)
    require_records(study)
    return settings


def _use_this_machine(options: Namespace) -> None:
    """All cores, but no more jobs at once than fit in memory."""
    if options.executor not in (None, "local"):
        return
    if options.cores is None and options.jobs is None:
        options.cores = cli.parse_cores("all")
    if "mem" not in options.resources:
        memory_mb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 10**6
        limits = [*options.resources.args, f"mem_mb={memory_mb}"]
        options.resources = Resources.parse(limits, allow_expressions=False)


def _say_where(study: Path, settings: Settings, named: Collection[str]) -> None:
    """Name only what this run brought up to date: other files may be from older settings."""
    asked = set(named or ["all"]).intersection(TARGETS)
    if asked == {"prepare"}:
        print("Done. Runs with these settings and options need no network.", file=sys.stderr)
        return
    places, left_out = {}, []
    index = Index.load(study / paths.INDEX) if (study / paths.INDEX).exists() else None
    if asked and index:
        plan = Plan(settings, index)
        # The paths of `predict.models` start from the study folder, which we have left.
        if brainnetome.is_lacking(targets.blocks(plan, asked - {"predict"}), study):
            plan = replace(plan, unobtainable={brainnetome.NAME: "It could not be had."})
        if asked & {"all", *targets.COMPARISONS}:
            left_out = list(plan.unsupported)
        if asked & {"report", "all"}:
            places["Report"] = paths.REPORT
        if plan.scans(T1):
            places["Quality control"] = paths.QC_PAGE
        places["Cohort"] = paths.COHORT
        if asked & {"features", "all"}:
            places["Features"] = paths.FEATURES
        for name in targets.analyses(plan, asked):
            places[name] = paths.fill(paths.PAPER, paper=name)
        for name in plan.papers if "models" in asked else ():
            places[f"{name} models"] = paths.fill(prediction.MODEL.parent, paper=name)
        if "predict" in asked:
            places["Predictions"] = prediction.FOLDER
    lines = [
        f"  {title:<18} {study / path}" for title, path in places.items() if (study / path).exists()
    ]
    if left_out:
        lines.append(f"Left out, for the reasons given at the start: {', '.join(left_out)}")
    results = "results, from SIMULATED data," if index and index.simulated else "results"
    print(f"Done. The {results} are in {study / paths.RESULTS}", *lines, sep="\n", file=sys.stderr)
