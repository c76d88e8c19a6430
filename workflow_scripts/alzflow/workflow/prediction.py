"""What the targets `models` and `predict` need of a study."""

from collections.abc import Iterable, Set
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from alzflow.cohort.scope import Key, by_participant
from alzflow.errors import InputError
from alzflow.papers.huang2017.people import scan_months
from alzflow.prediction import checks
from alzflow.prediction.card import Card, Origins
from alzflow.prediction.landmark import unlike_training
from alzflow.prediction.origins import origins_of
from alzflow.prediction.prevalence import check_prevalence
from alzflow.workflow import paths, sources
from alzflow.workflow.fingerprints import Fingerprints, digest
from alzflow.workflow.invocation import Source

if TYPE_CHECKING:
    from alzflow.workflow.plan import Plan

MODEL = paths.PAPER / "models" / "{task}.json"
FOLDER = paths.RESULTS / "predict"
RESULTS = [
    FOLDER / f"{name}.tsv"
    for name in ("predictions", "exclusions", "metrics", "calibration", "models")
]


def papers(plan: "Plan") -> list[str]:
    """Those whose models the study makes."""
    chosen = plan.settings["predict"]["papers"]
    if lacking := [name for name in chosen or () if name in plan.unsupported]:
        raise InputError(f"There is no model of {lacking[0]}. {plan.unsupported[lacking[0]]}")
    if not (chosen or plan.papers):
        raise InputError("\n".join(["The study supports no paper.", *plan.unsupported.values()]))
    return chosen or plan.papers


def models(plan: "Plan", of_papers: Iterable[str]) -> list[Path]:
    return [
        paths.fill(MODEL, paper=paper, task=task.slug)
        for paper in of_papers
        for task in plan.tasks(paper)
    ]


@cache
def _card(path: Path) -> Card:
    return Card.load(path)


def cards(plan: "Plan") -> list[Card]:
    """Those of the models that are to be applied to the study."""
    if not (listed := plan.settings["predict"]["models"]):
        raise InputError(
            "No model is named. Run `alzflow predict STUDY NEW_STUDY`, or list the models' .json "
            "files under `predict: models` in config.yaml."
        )
    return [_card(Path(path).absolute()) for path in listed]


def obstacle(plan: "Plan", card: Card) -> str | None:
    """Why a model is passed over, while the others go on."""
    if card.skipped:
        return f"it was not fitted: {card.skipped}"
    if lacking := [block for block in card.blocks if block not in plan.available_blocks]:
        return lacks(lacking)
    if card.months and not _at_landmark(plan, card):
        return f"nobody was followed to its landmark, month {card.settings['landmark_month']}"
    return None


def lacks(blocks: Iterable[str]) -> str:
    return f"the new study lacks the blocks {', '.join(blocks)}"


def applicable(plan: "Plan") -> list[Card]:
    return [card for card in cards(plan) if not obstacle(plan, card)]


def blocks(plan: "Plan", asked: Set[str]) -> list[str]:
    """Those that these targets need."""
    needs = [plan.paper_blocks(paper) for paper in papers(plan)] if "models" in asked else []
    needs += [card.blocks for card in applicable(plan)] if "predict" in asked else []
    return list(dict.fromkeys(block for own in needs for block in own))


def followed_visits(plan: "Plan") -> set[Key]:
    """The visits whose longitudinal volumes the models read."""
    scanned = by_participant(scan.key for scan in plan.index.scans)
    wanted: set[Key] = set()
    with suppress(InputError):  # reported when the target is asked for
        for card in (card for card in applicable(plan) if card.months):
            for name in _at_landmark(plan, card):
                months = scan_months(scanned[name], {"months": card.months})
                wanted |= {(name, month) for month in months}
    return wanted


def _at_landmark(plan: "Plan", card: Card) -> list[str]:
    histories: dict[str, list] = {name: [] for name in plan.having("intensity")}
    for visit in plan.index.visits:
        histories.get(visit.participant, []).append(visit)
    return [name for name, visits in histories.items() if not unlike_training(card, visits)]


def origins(plan: "Plan", of_blocks: Iterable[str], fingerprints: Fingerprints) -> Origins:
    """The working directory is the study's."""
    atlases = {}
    for name in plan.settings["custom_atlases"]:
        parts = (sources.custom_atlas(plan.settings, name) or {}).values()
        atlases[name] = digest(
            [fingerprints.of([part.path]) if isinstance(part, Source) else part for part in parts]
        )
    return origins_of(of_blocks, plan.settings, plan.index, atlases)


def require_fit(plan: "Plan", fingerprints: Fingerprints) -> None:
    """Whatever can be refused before a scan of the study is processed."""
    if not (usable := applicable(plan)):
        raise nothing_applies({card.name: str(obstacle(plan, card)) for card in cards(plan)})
    names = [card.name for card in usable]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"`predict.models` has two models of {twice[0]}. Keep one.")
    check_prevalence(plan.settings["predict"]["prevalence"], [card.classes for card in cards(plan)])
    found = origins(plan, blocks(plan, {"predict"}), fingerprints)
    tables, sites = checks.baseline_tables(plan.index), baseline_sites(plan)
    checks.require_fit(usable, found, tables, sites, plan.settings["predict"]["any_release"])


def nothing_applies(reasons: dict[str, str]) -> InputError:
    lines = [f"  - {name}: {reason}" for name, reason in reasons.items()]
    remedy = (
        "Give the new study those data, or choose a paper's `blocks` from what both have. A "
        "sheet's columns count only once its own study lists them under `cohort: blocks`: copy "
        "that setting from the first study."
    )
    return InputError("\n".join(["No model can be applied:", *lines, remedy]))


def baseline_sites(plan: "Plan") -> list[str | None]:
    return [visit.site for visit in plan.index.visits if visit.month == 0]
