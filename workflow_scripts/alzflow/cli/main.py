"""The command line. Each command imports its own code, so that help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from alzflow.errors import InputError
from alzflow.simulate.options import IMAGES, LAYOUTS, Options
from alzflow.version import VERSION


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a user's text may not fit the terminal's locale
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser()
    arguments, unknown = parser.parse_known_args(argv)
    if unknown:
        order = ". Snakemake's options go after STUDY." * (arguments.command == "run")
        parser.error(f"unrecognized arguments: {' '.join(unknown)}{order}")
    if not arguments.command:
        parser.print_help(sys.stderr)
        return 2
    try:
        return _dispatch(arguments)
    except BrokenPipeError:  # as under `| head`; Python would try to flush once more at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _dispatch(arguments: argparse.Namespace) -> int:
    if arguments.command == "init":
        from alzflow.cli.init import init

        kind = next(kind for kind in ("adni", "sheet", "bids") if getattr(arguments, kind))
        return init(arguments.study, kind, getattr(arguments, kind))
    if arguments.command == "check":
        from alzflow.cli.check import check

        return check(arguments.study)
    if arguments.command == "simulate":
        from alzflow.cli.simulate import simulate

        chosen = {name: getattr(arguments, name) for name in vars(Options())}
        return simulate(arguments.folder, Options(**chosen))
    if arguments.command == "demo":
        from alzflow.cli.demo import demo

        return demo(arguments.study, _forwarded(arguments))
    if arguments.command == "predict":
        from alzflow.cli.predict import predict

        return predict(arguments, _forwarded(arguments))
    from alzflow.cli.run import run

    return run(arguments.study, arguments.forwarded)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="alzflow",
        description="From raw scans and tables to the results of Alzheimer's classification "
        "papers. A research tool, not a diagnostic device.",
        epilog="Try `alzflow demo` first. A study of your own takes init, check and run, in that "
        "order. `alzflow COMMAND --help` has a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"alzflow {VERSION}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for name, summary, add_arguments in (
        ("init", "write a new study's config.yaml", _add_init),
        ("check", "show what a study holds and lacks, before any image work", _add_study),
        ("run", "run the workflow", _add_run),
        ("predict", "apply a study's final models to another's people", _add_predict),
        ("simulate", "write a simulated ADNI download, with a known truth", _add_simulate),
        ("demo", "simulate a download and run everything on it, offline", _add_demo),
    ):
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    return parser


def _add_study(
    command: argparse.ArgumentParser, meaning: str = "the folder of config.yaml and results/"
) -> None:
    command.add_argument("study", type=Path, metavar="STUDY", help=meaning)


def _add_forwarded(command: argparse.ArgumentParser) -> None:
    """Snakemake's options, for the commands that choose their own targets."""
    command.add_argument("--cores", type=int, metavar="N", help="the cores to use (default: all)")
    command.add_argument("--sdm", choices=["conda"], help="run each step in its conda env")
    command.add_argument("--profile", metavar="FOLDER", help="a profile, such as a cluster's")


def _forwarded(arguments: argparse.Namespace) -> list[str]:
    given = {name: getattr(arguments, name) for name in ("cores", "sdm", "profile")}
    return [f"--{name}={value}" for name, value in given.items() if value]


def _add_init(init: argparse.ArgumentParser) -> None:
    _add_study(init, "a new folder, for config.yaml and results/")
    source = init.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--adni", type=Path, metavar="PATH", help="an ADNI download as it came: a folder or a zip"
    )
    source.add_argument(
        "--sheet", type=Path, metavar="FILE", help="a CSV, TSV or xlsx file with a row per visit"
    )
    source.add_argument("--bids", type=Path, metavar="FOLDER", help="a BIDS data set")


def _add_run(run: argparse.ArgumentParser) -> None:
    run.usage = "alzflow run STUDY [TARGET ...] [Snakemake options]"
    _add_study(run)
    run.add_argument(
        "forwarded",
        nargs=argparse.REMAINDER,
        metavar="TARGET",
        help="cohort, features, a paper such as xiao2017, compare, audit, models, report or all "
        "(the default, which lacks the audit and the models), and then any of Snakemake's "
        "options, such as --cores 4 or --dry-run",
    )


def _add_demo(demo: argparse.ArgumentParser) -> None:
    demo.add_argument(
        "study",
        type=Path,
        nargs="?",
        default=Path("demo"),
        metavar="STUDY",
        help="a new folder, or an earlier demo to resume (default: demo)",
    )
    _add_forwarded(demo)


def _add_predict(predict: argparse.ArgumentParser) -> None:
    _add_study(predict, "the study that the models learn from")
    add = predict.add_argument
    meaning = "the study to predict, made by `alzflow init`; it needs no diagnoses"
    add("new_study", type=Path, metavar="NEW_STUDY", help=meaning)
    add("--paper", action="append", default=[], help="this paper alone; may be repeated")
    add(
        "--prevalence",
        action="append",
        default=[],
        metavar="[CLASS=]SHARE",
        help="of a task's first class, or of a named one; may be repeated (default: as in STUDY)",
    )
    add("--saved", action="store_true", help="use STUDY's saved models, and run nothing there")
    add(
        "--unrelated-identifiers",
        action="store_true",
        help="the same identifier in both studies does not mean the same person",
    )
    _add_forwarded(predict)


def _add_simulate(simulate: argparse.ArgumentParser) -> None:
    simulate.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    options: dict[str, tuple[str, dict]] = {
        "people": ("how many are enrolled", {"type": int, "metavar": "N"}),
        "layout": ("ADNI's files of today, or of before 2023", {"choices": LAYOUTS}),
        "images": ("the visits that have images", {"choices": IMAGES}),
        "voxel_mm": ("the size of a T1's voxels", {"type": float, "metavar": "MM"}),
        "effect": ("the strength of the disease: 0 is none", {"type": float, "metavar": "X"}),
        "seed": ("the same seed gives the same files", {"type": int, "metavar": "N"}),
    }
    for name, (meaning, kind) in options.items():
        flag, default = "--" + name.replace("_", "-"), getattr(Options, name)
        simulate.add_argument(flag, default=default, help=f"{meaning} (default: {default})", **kind)
