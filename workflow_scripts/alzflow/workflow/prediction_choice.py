"""Which of one study's models can be applied to another, before any is fitted."""

from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

from alzflow.errors import InputError
from alzflow.evaluation.sites import Sites
from alzflow.papers.registry import PAPERS
from alzflow.prediction import checks
from alzflow.prediction.card import COVARIATES, Origins
from alzflow.prediction.origins import differences
from alzflow.prediction.prevalence import check_prevalence
from alzflow.workflow import paths, prediction
from alzflow.workflow.fingerprints import Fingerprints
from alzflow.workflow.launcher import STATE
from alzflow.workflow.plan import Plan


def saved_models(study: Path, papers: Sequence[str]) -> list[Path]:
    found = {
        paper: sorted(study.glob(str(paths.fill(prediction.MODEL, paper=paper, task="[!.]*"))))
        for paper in papers or PAPERS
    }
    if not (all if papers else any)(found.values()):
        lacking = ", ".join(paper for paper, own in found.items() if not own)
        raise InputError(
            f"{study} has no saved model of {lacking} in results/<paper>/models. "
            "Leave out --saved, and they are fitted."
        )
    return [path for own in found.values() for path in own]


def matching_papers(
    source: Plan, target: Plan, study: Path, new: Path
) -> tuple[list[str], dict[str, str]]:
    """Those that the new study has the blocks for, and why each other is passed over. No model is
    fitted only to be refused."""
    shared, passed_over = {}, {}
    for paper in prediction.papers(source):
        blocks = source.paper_blocks(paper)
        lacking = [block for block in blocks if block not in target.available_blocks]
        if lacking and (PAPERS[paper].complete_cases or lacking == blocks):
            passed_over[paper] = prediction.lacks(lacking)
        else:
            shared[paper] = [block for block in blocks if block not in lacking]
    if not shared:
        raise prediction.nothing_applies(passed_over)
    tasks = [task.classes for paper in shared for task in source.tasks(paper)]
    check_prevalence(target.settings["predict"]["prevalence"], tasks)
    objections = {}
    for paper, blocks in shared.items():
        trained = _origins(source, blocks, study)
        trained.pop(COVARIATES, None)  # only the fit shows whether they are used
        objections[paper] = list(differences(trained, _origins(target, blocks, new)))
        if Sites.of(source.settings["evaluation"]).to_harmonise(blocks):
            known = set(filter(None, prediction.baseline_sites(source)))
            objections[paper] += checks.new_sites(known, prediction.baseline_sites(target))
    checks.refuse(objections)
    return list(shared), passed_over


def _origins(plan: Plan, blocks: Sequence[str], study: Path) -> Origins:
    with chdir(study):
        return prediction.origins(plan, blocks, Fingerprints(STATE / "fingerprints.json"))
