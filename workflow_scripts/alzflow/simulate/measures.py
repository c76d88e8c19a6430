"""A person's true measurements, before any table has coded, rounded or censored them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from alzflow.simulate import planted
from alzflow.simulate.people import Person, Visit

# How much of a marker's spread differs from visit to visit. Anatomy does not.
VISIT_NOISE = 0.3
ATROPHY_PER_YEAR_OF_AGE = 0.01
CDR_STEPS = np.array([0, 0.5, 1, 2, 3])
ELECSYS_LIMITS = {"abeta42": (200, 1700), "tau": (80, 1300), "ptau": (8, 120)}
LUMBAR_PUNCTURES = 0.9
# One person in this many has tau below the assay's range, which chance would seldom give.
LOW_TAU_EVERY = 29
UNMEASURED_EVERY = 25


@dataclass(frozen=True)
class Measures:
    """`elecsys` and `alzbio3` are in pg/mL, and empty if that assay was not run."""

    values: dict[str, float]
    cdr_boxes: list[float]
    faq_items: list[int]
    learning_trials: list[int]
    delayed_words: int
    elecsys: dict[str, float]
    alzbio3: dict[str, float]


@dataclass(frozen=True)
class Record:
    """One visit of one person."""

    person: Person
    visit: Visit
    measures: Measures


def measure(person: Person, old: bool) -> list[Record]:
    deviations = person.random("markers").normal(size=len(planted.MARKERS))
    return [
        Record(person, visit, _measures(person, visit, deviations, old)) for visit in person.visits
    ]


def allele_chance(person: Person, frequency: ArrayLike, log_odds: ArrayLike) -> NDArray:
    """The odds of a risk allele rise with the burden."""
    return expit(logit(frequency) + np.multiply(log_odds, person.baseline.burden))


def apoe(person: Person) -> list[int]:
    """The two alleles, the lower first."""
    e4 = int(person.random("e4").binomial(2, allele_chance(person, *planted.APOE_E4)))
    e2 = int(person.random("e2").binomial(2 - e4, planted.APOE_E2_FREQUENCY))
    return [2] * e2 + [3] * (2 - e2 - e4) + [4] * e4


def _measures(person: Person, visit: Visit, deviations: NDArray, old: bool) -> Measures:
    random = person.random("measures", visit.month)
    values = {}
    for (name, marker), deviation in zip(planted.MARKERS.items(), deviations, strict=True):
        value = marker.healthy + marker.change * visit.burden + marker.spread * deviation
        if name == "atrophy":
            value += ATROPHY_PER_YEAR_OF_AGE * (visit.age - 74)
        else:
            value += marker.spread * VISIT_NOISE * random.normal()
        within = min(max(float(value), marker.low), marker.high)
        values[name] = round(within, marker.decimals) if marker.decimals else round(within)

    # Not taken, which the tables record each in their own way.
    if person.number % UNMEASURED_EVERY == 2:
        del values["pulse"], values["vitamin_b12"]

    boxes = values.pop("cdr_box") + random.normal(0, 0.12, (6, 1))
    items = values.pop("faq_item") + random.normal(0, 0.35, 10)
    last = values.pop("last_trial")
    trials = last * np.array([0.5, 0.7, 0.85, 0.95, 1]) + random.normal(0, 0.7, 5)
    delayed = last - random.normal(3, 2.5)
    elecsys = _elecsys(person, values.pop("log_abeta42"), values.pop("log_tau"), random)
    sampled = visit.month in (0, 24) and person.random("puncture").random() < LUMBAR_PUNCTURES
    early = sampled and visit.slot.phase in ("ADNI1", "ADNIGO", "ADNI2")
    rerun = early or (sampled and visit.slot.phase == "ADNI3" and not old)
    return Measures(
        values=values | {"adas13": min(round(values["adas11"] * 1.5), 85)},
        cdr_boxes=CDR_STEPS[np.abs(boxes - CDR_STEPS).argmin(axis=1)].tolist(),
        faq_items=np.clip(np.rint(items), 0, 3).astype(int).tolist(),
        learning_trials=np.clip(np.rint(trials), 0, 15).astype(int).tolist(),
        delayed_words=min(max(round(delayed), 0), 15),
        elecsys=elecsys if rerun else {},
        alzbio3=_alzbio3(elecsys) if early else {},
    )


def _elecsys(
    person: Person, log_abeta42: float, log_tau: float, random: np.random.Generator
) -> dict[str, float]:
    tau = 65.0 if person.number % LOW_TAU_EVERY == 4 else math.exp(log_tau)
    return {
        "abeta42": round(math.exp(log_abeta42), 1),
        "tau": round(tau, 1),
        "ptau": round(0.09 * tau * (tau / 230) ** 0.15 * random.lognormal(0, 0.06), 2),
    }


def _alzbio3(elecsys: dict[str, float]) -> dict[str, float]:
    """The older assay's scale, on which 192 is what 980 is on the newer."""
    return {
        "abeta42": round(192 * (elecsys["abeta42"] / 980) ** 0.55),
        "tau": round(0.3 * elecsys["tau"], 1),
        "ptau": round(1.15 * elecsys["ptau"], 1),
    }
