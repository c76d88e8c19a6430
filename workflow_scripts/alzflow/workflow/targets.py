"""The files that each target stands for.

A target lists every file on the way, not just the last ones. A failed job loses its output and its
record, and Snakemake would otherwise take the older results that follow it to be up to date.
"""

from collections.abc import Iterable, Set
from pathlib import Path

from alzflow.cohort.adni.needs import FREESURFER_BLOCKS
from alzflow.cohort.index import Scan
from alzflow.cohort.scope import LONGITUDINAL, PET, T1, Scope, scans_in
from alzflow.errors import InputError
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.papers.registry import PAPERS
from alzflow.workflow import comparison, paths, prediction
from alzflow.workflow.plan import BASELINE, Plan

COMPARISONS = ("compare", "audit")
ANALYSES = (*PAPERS, *COMPARISONS)
TARGETS = ("cohort", "features", *ANALYSES, "models", "predict", "report", "all", "prepare")


def files(plan: Plan, target: str, covered: list[str]) -> list[Path]:
    """`covered` names the analyses that the report covers, if the target has one."""
    wanted = [paths.VISITS, paths.ACCEPTED, paths.FLOW, paths.SCANS, paths.EXCLUSIONS]
    wanted += [paths.OUTCOMES, paths.LOSSES]
    if plan.scans(T1):
        wanted += [paths.TEMPLATE_DONE, *statuses(plan, plan.scope_of(T1)), paths.QC_PAGE]
    if target in ("features", "all"):
        wanted += block_files(plan, plan.blocks)
    for name in [target] if target in ANALYSES else covered:
        wanted += block_files(plan, _blocks_of(plan, name))
        if name in COMPARISONS:
            wanted += comparison.files(plan, name)
        else:
            wanted += [*fits(plan, name), *drawing_aids(plan, name), *results(name)]
    if target in ("report", "all"):
        wanted += filter(None, [paths.REPORT, *paths.OVERVIEW, table_if_any(plan, "cognitive")])
    return list(dict.fromkeys(wanted))


def prepared(plan: Plan) -> list[Path]:
    """The template, atlases and conda envs of a default run: all that may need a network."""
    for name, problem in plan.unobtainable.items():
        raise InputError(f"The {name} atlas could not be prepared. {problem}")
    envs = ["tables", "papers"]
    wanted = []
    if plan.scans(T1):
        made = blocks(plan, {"prepare"})
        atlases = sorted({ANATOMY, *filter(None, map(paths.atlas_of, made))})
        wanted = [paths.TEMPLATE_DONE, *(f for name in atlases for f in paths.atlas_files(name))]
        if {"radiomics", "texture_pyradiomics"}.intersection(map(plan.per_scan, made)):
            envs.append("radiomics")
    return [*wanted, *(paths.fill(paths.ENV_TRIED, env=env) for env in envs)]


def reported(plan: Plan, asked: Set[str]) -> list[str]:
    """The analyses that have been run, or are asked for in this run. `all` lacks the audit."""
    return [
        name
        for name in _supported(plan)
        if name in asked
        or ("all" in asked and name != "audit")
        or any(made.name != "models" for made in paths.fill(paths.PAPER, paper=name).glob("*"))
    ]


def analyses(plan: Plan, asked: Set[str]) -> list[str]:
    """Those that a run of these targets brings up to date."""
    if asked & {"report", "all"}:
        return reported(plan, asked)
    return [name for name in _supported(plan) if name in asked] if asked & {*ANALYSES} else []


def _supported(plan: Plan) -> list[str]:
    return [*plan.papers, *(COMPARISONS if comparison.supported(plan) else ())]


def _blocks_of(plan: Plan, name: str) -> list[str]:
    return comparison.blocks(plan, name) if name in COMPARISONS else plan.paper_blocks(name)


def blocks(plan: Plan, asked: Set[str]) -> set[str]:
    """The blocks that a run of these targets makes from scans or genotypes."""
    if "prepare" in asked:
        asked = {*asked, "all"}
    wanted = {block for name in analyses(plan, asked) for block in _blocks_of(plan, name)}
    if asked & {"features", "all"}:
        wanted.update(plan.blocks)
    wanted.update(prediction.blocks(plan, asked))
    return wanted - plan.index.blocks.keys()


def subset_of(block: str) -> str:
    """Which scans a block is made from, if it is made from scans."""
    if block.startswith("pet_"):
        return PET
    return {"intensity": LONGITUDINAL, "intensity_baseline": BASELINE}.get(block, T1)


def statuses(plan: Plan, scope: Scope) -> list[Path]:
    """Those that hold a verdict, which a baseline's volume does not."""
    wanted = []
    for chain in scope:
        scans = scans_in(plan.index, scope, chain)
        judged = (scan for scan in scans if chain != LONGITUDINAL or scan.month)
        wanted += of_each(judged, paths.STATUS[chain])
    return wanted


def volumes(plan: Plan, subset: str) -> list[Path]:
    return of_each(scans_in(plan.index, plan.scope_of(subset), LONGITUDINAL), paths.VOLUME.status)


def scan_blocks(plan: Plan, block: str) -> list[Path]:
    if block in FREESURFER_BLOCKS:
        return of_each((scan for scan in plan.scans(T1) if scan.month == 0), paths.SURFER.measures)
    stored = plan.per_scan(block)
    if subset_of(block) == PET:
        return of_each(plan.scans(PET), paths.PET.block(stored))
    return of_each(plan.scans(T1), paths.SCAN.block(stored))


def fits(plan: Plan, paper: str) -> list[Path]:
    return [
        paths.fill(paths.FIT, paper=paper, task=task.slug, protocol=protocol)
        for task in plan.tasks(paper)
        for protocol in PROTOCOLS
    ]


def table_if_any(plan: Plan, block: str) -> Path | None:
    return paths.block_file(block) if block in plan.blocks else None


def drawing_aids(plan: Plan, paper: str) -> list[Path]:
    """The atlas that names clusters, and the test scores and weights of the demographics table."""
    atlas = paths.atlas_files(ANATOMY) if "vbm" in plan.paper_blocks(paper) else []
    return [*atlas, *filter(None, (table_if_any(plan, name) for name in ("cognitive", "clinical")))]


def results(name: str) -> list[Path]:
    if name in COMPARISONS:
        return comparison.results(name)
    made = [*paths.SUMMARIES, paths.DRAWN, paths.TABLES, paths.FIGURES]
    return [paths.fill(pattern, paper=name) for pattern in made]


def block_files(plan: Plan, blocks: list[str]) -> list[Path]:
    """The blocks, and every file on the way to them."""
    plan.require_atlases(blocks, "Or choose a packaged atlas in its place.")
    wanted = [paths.block_file(block) for block in blocks]
    for block in blocks:
        if block == "snp" and block not in plan.index.blocks:
            wanted.append(paths.SNPS)
        elif block not in plan.index.blocks:
            wanted += _behind(plan, block)
    return wanted


def _behind(plan: Plan, block: str) -> list[Path]:
    subset = subset_of(block)
    wanted = [paths.accepted(subset)]
    if subset in (LONGITUDINAL, BASELINE):
        wanted += [paths.GRID.description, paths.GRID.mask, *volumes(plan, subset)]
    elif block != "vbm":
        wanted += scan_blocks(plan, block)
    if atlas := paths.atlas_of(block):
        wanted += paths.atlas_files(atlas)
    if block == "radiomics":
        wanted += [*paths.atlas_files(ANATOMY), *scan_blocks(plan, f"gm_{ANATOMY}")]
        wanted += of_each(plan.scans(T1), paths.RADIOMICS_REGIONS)
    if block == "texture":
        wanted += of_each(plan.scans(T1), paths.SCAN.block(block))
    if subset == PET:
        wanted += statuses(plan, {PET: plan.scope[PET]}) + scan_blocks(plan, f"gm_{atlas}")
    return wanted


def of_each(scans: Iterable[Scan], pattern: Path) -> list[Path]:
    return [paths.fill(pattern, label=scan.label, session=scan.session) for scan in scans]
