"""The files that each target stands for.

A target lists every file on the way, not just the last ones. A failed job loses its output and its
record, and Snakemake would otherwise take the older results that follow it to be up to date.
"""

from pathlib import Path

from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.imaging.outputs import ScanFiles
from alzflow.papers.registry import PAPERS
from alzflow.workflow import paths
from alzflow.workflow.plan import Plan

TARGETS = ("cohort", "features", *PAPERS, "report", "all")


def files(plan: Plan, target: str, reported: list[str]) -> list[Path]:
    """`reported` names the papers that the report covers, if the target has one."""
    wanted = [paths.VISITS, paths.ACCEPTED, paths.FLOW, paths.SCANS, paths.EXCLUSIONS]
    wanted.append(paths.OUTCOMES)
    if plan.index.scans:
        wanted += [paths.TEMPLATE_DONE, *statuses(plan), paths.QC_PAGE]
    if target in ("features", "all"):
        wanted += _blocks(plan, plan.blocks)
    for paper in [target] if target in PAPERS else reported:
        wanted += _blocks(plan, plan.paper_blocks(paper))
        wanted += [*fits(plan, paper), *drawing_aids(plan, paper), *results(paper)]
    if target in ("report", "all"):
        wanted.append(paths.REPORT)
    return list(dict.fromkeys(wanted))


def statuses(plan: Plan) -> list[Path]:
    return [scan.status for scan in _scans(plan)]


def scan_blocks(plan: Plan, block: str) -> list[Path]:
    return [scan.block(block) for scan in _scans(plan)]


def fits(plan: Plan, paper: str) -> list[Path]:
    return [
        paths.fill(paths.FIT, paper=paper, task=task.slug, protocol=protocol)
        for task in plan.tasks(paper)
        for protocol in PROTOCOLS
    ]


def cognitive(plan: Plan) -> Path | None:
    return paths.block_file("cognitive") if "cognitive" in plan.blocks else None


def drawing_aids(plan: Plan, paper: str) -> list[Path]:
    """The atlas that names clusters, and the test scores of the demographics table."""
    atlas = paths.atlas_files(ANATOMY) if "vbm" in plan.paper_blocks(paper) else []
    scores = cognitive(plan)
    return [*atlas, scores] if scores else atlas


def results(paper: str) -> list[Path]:
    made = [*paths.SUMMARIES, paths.DRAWN, paths.TABLES, paths.FIGURES]
    return [paths.fill(pattern, paper=paper) for pattern in made]


def _scans(plan: Plan) -> list[ScanFiles]:
    return [ScanFiles(scan.prefix(paths.RESULTS)) for scan in plan.index.scans]


def _blocks(plan: Plan, blocks: list[str]) -> list[Path]:
    wanted = [paths.block_file(block) for block in blocks]
    for block in blocks:
        if block in plan.index.blocks:
            continue
        if block == "snp":
            wanted.append(paths.SNPS)
        elif block != "vbm":
            wanted += scan_blocks(plan, block)
            if block.startswith("gm_"):
                wanted += paths.atlas_files(block.removeprefix("gm_"))
    return wanted
