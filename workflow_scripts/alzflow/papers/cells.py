"""Numbers as the text of tables and figures."""

from string import ascii_lowercase

import numpy as np
import pandas as pd

from alzflow.papers.exhibits import Estimate


def letter(at: int) -> str:
    """Of a panel or a note: a to z, then aa to zz."""
    return ascii_lowercase[at % 26] * (1 + at // 26)


def with_interval(found: Estimate | None) -> str | None:
    return None if found is None else "{:.1f} ({:.1f} to {:.1f})".format(*found)


def mean_and_sd(values: pd.Series) -> str | None:
    """None for fewer than two values, since one would be a participant's own."""
    spread = values.astype(float).std()
    return None if np.isnan(spread) else f"{values.mean():.1f} ± {spread:.1f}"
