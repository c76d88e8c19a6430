"""Whether quality control costs one diagnosis more than the others, and the notice if it does."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from alzflow.cohort.losses import Loss, shares
from alzflow.cohort.scope import LONGITUDINAL, PET, T1

# With equal rates, a chain has a notice in at most this share of cohorts.
LEVEL = 0.05
_WORDING = {
    T1: ("T1 scans", "diagnosis at baseline"),
    PET: ("PET scans", "diagnosis at baseline"),
    LONGITUDINAL: ("follow-up T1 scans", "last diagnosis"),
}
_ADVICE = (
    "The remaining participants may not represent their groups, which can bias the results. "
    "Look at the excluded scans in results/qc/index.html. Replace those that you can, list any "
    "that are usable under `qc.accept` in the settings, and report these rates with your results."
)


def notices(losses: Sequence[Loss]) -> list[str]:
    """A paragraph for each chain whose rates differ, and then one on what to do."""
    found = []
    for chain, (scans, grouping) in _WORDING.items():
        own = [loss for loss in losses if loss.chain == chain]
        if (p := p_value(own)) < LEVEL:
            lost, totals = Counter[str](), Counter[str]()
            for loss in own:
                lost[loss.diagnosis] += loss.excluded
                totals[loss.diagnosis] += loss.participants
            found.append(
                f"Quality control excluded {scans} at different rates in the diagnostic groups "
                f"(exact test, {'p < 0.001' if p < 0.001 else f'p = {p:.3f}'}). Participants with "
                f"an excluded scan, by {grouping}: {shares(lost, totals)}."
            )
    return [*found, _ADVICE] if found else []


def p_value(losses: Sequence[Loss]) -> float:
    """For one chain: each group against all the others, with Bonferroni's correction."""
    groups = {loss.diagnosis for loss in losses}
    if len(groups) < 2 or not any(loss.excluded for loss in losses):
        return 1.0
    return min(1.0, len(groups) * min(_chance_of_as_many(group, losses) for group in groups))


def _chance_of_as_many(group: str, losses: Sequence[Loss]) -> float:
    """Fisher's one-sided exact test, stratified, since more scans are more chances to lose one."""
    # Imported late, as every run ends here and the import takes a second.
    from scipy.stats import hypergeom

    own = [loss for loss in losses if loss.diagnosis == group]
    chances = np.ones(1)
    for part in own:
        alike = [loss for loss in losses if loss.scans == part.scans]
        people, lost = sum(a.participants for a in alike), sum(a.excluded for a in alike)
        by_count = hypergeom.pmf(np.arange(lost + 1), people, lost, part.participants)
        chances = np.convolve(chances, by_count)
    return float(chances[sum(part.excluded for part in own) :].sum())
