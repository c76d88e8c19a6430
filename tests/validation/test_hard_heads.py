"""Real heads whose scalp a brain-only template takes for the brain."""

import pandas as pd
import pytest
from agreement import show
from conftest import LIFE_SIZE


def volumes(results, name):
    return pd.Series(
        {"gm": results.status(name)["volumes"]["gm"], "hippocampi": results.hippocampi()[name]}
    )


@pytest.mark.parametrize("name", ["0260", "0139", "0143"])
def test_an_oasis_head_is_measured_at_both_sizes(hard_heads, name):
    for size in ("oasis", "life"):
        assert hard_heads.status(size + name)["failures"] == []
    stored, life = (volumes(hard_heads, size + name) for size in ("oasis", "life"))
    change = life / stored / LIFE_SIZE**3 - 1
    show(name, pd.DataFrame({"stored": stored, "life size": life, "beyond the scale": change}))
    assert (change.abs() <= [0.04, 0.05]).all()


def test_the_head_that_is_upside_down_is_refused_as_such(hard_heads):
    reasons = " ".join(hard_heads.status("oasis0198")["failures"])
    show("OAS1_0198", reasons)
    assert "Tilt" in reasons


def test_the_scanners_own_normalisation_changes_nothing(hard_heads):
    change = volumes(hard_heads, "raw") / volumes(hard_heads, "normalised") - 1
    show("Siemens, raw against normalised", change)
    assert (change.abs() <= 0.03).all()
