"""Which of the paper's scores may stand beside ours."""

from collections.abc import Collection

from alzflow.papers.comparison import Comparison
from alzflow.papers.huang2017 import names


def printed_scores(
    each: Comparison, features: str, model: str, free: Collection[str] = ()
) -> dict[str, float]:
    """An untuned model has them only at the paper's own t_s, t_h and w, but for those `free`."""
    ours, own = each.fits[0].details["settings"], each.results.printed["settings"]
    same = all(ours[name] == own[name] for name in own if name not in free)
    return each.printed_scores(features, model) if same or model == names.PROPOSED else {}
