"""The format of saved models. The files in tests/data/models are of format 1: never remake them."""

import io
import json
import shutil
from dataclasses import replace
from math import exp, nan, tanh
from pathlib import Path

import numpy as np
import pytest
from alzflow.errors import InputError
from alzflow.prediction.card import Card, arrays_file
from alzflow.prediction.primitives import PRIMITIVES, evaluate
from alzflow.prediction.saved import SavedModel
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

KEPT = Path(__file__).parents[1] / "data" / "models"
PEOPLE = np.array([[0, -1, 5], [1, 2, nan]])
# People by time points by voxels.
VOXELS = np.array([[[1, 2, 3, 4], [0, 2, 0, 0]], [[0, 1, 1, 2], [9, 4, 9, 9]]], float)
READERS = dict.fromkeys(["vbm", "intensity"], lambda row, voxels: VOXELS[row][:, voxels])


def hierarchy(*margins):
    one, two, three = expit(margins)
    return [2 * expit(one + 2 * two - 1) - expit(3 * three) + 0.25]


KNOWN = {
    "rescale": [[11, 0.5], [7, -0.5]],
    "linear": [[3.5], [-3.5]],
    "adjust": [[-2], [1]],
    "by_site": [[8], [26]],
    "boxes": [[1, 0, 0], [0, 0, 1]],
    "gaussian_kernel": [[exp(-1)], [exp(-2)]],
    "power": [[-1], [8]],
    "tanh": [[tanh(-1)], [tanh(2)]],
    "votes": [[1 - 1 / 6, -1 / 6, 2 + 2 / 9], [2 + 1 / 4, 1 + 1 / 6, -4 / 15]],
    "voxel_sums": [[4, 4, 0], [1, 2, 0]],
    "patches": [hierarchy(1, 0, -2), hierarchy(0, 1, 0)],
}


@pytest.fixture
def path(tmp_path):
    for file in KEPT.glob("linear.*"):
        shutil.copy(file, tmp_path)
    return tmp_path / "linear.json"


@pytest.mark.parametrize("primitive", PRIMITIVES)
def test_a_file_of_the_first_format_gives_known_scores(primitive):
    model = SavedModel.load(KEPT / f"{primitive}.json")
    assert model.card.steps == [primitive]
    np.testing.assert_allclose(evaluate(model.steps, PEOPLE, READERS), KNOWN[primitive])


def test_prevalence_multiplies_the_odds():
    model = SavedModel.load(KEPT / "linear.json")
    found = model.probabilities(np.array([[0.5], [1.5]]), {"AD": 0.2, "CN": 0.8})
    odds = np.array([1, exp(2)]) / 4
    np.testing.assert_allclose(found, np.column_stack([odds, [1, 1]]) / (1 + odds[:, None]))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from([".json", ".npz"]), st.floats(0, 0.99), st.booleans())
def test_a_changed_byte_or_a_cut_is_refused(tmp_path_factory, suffix, where, cut):
    folder = tmp_path_factory.mktemp("damaged")
    for file in KEPT.glob("linear.*"):
        content = bytearray(file.read_bytes())
        if file.suffix == suffix:
            at = int(where * len(content))
            content[at:] = b"" if cut else bytes([content[at] ^ 1]) + content[at + 1 :]
        (folder / file.name).write_bytes(content)
    with pytest.raises(InputError, match=r"linear\.json is damaged"):
        SavedModel.load(folder / "linear.json")


def test_other_line_endings_are_no_damage(path):
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert SavedModel.load(path).card.classes == ["AD", "CN"]


def test_a_missing_half_is_named(path):
    arrays_file(path).unlink()
    with pytest.raises(InputError, match=r"linear\.npz cannot be read"):
        SavedModel.load(path)


def test_a_newer_format_or_primitive_asks_for_an_upgrade(path):
    replace(Card.load(path), steps=["attention"]).save(path, arrays_file(path).read_bytes())
    with pytest.raises(InputError, match="attention, of a newer alzflow"):
        SavedModel.load(path)
    path.write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="comes from a newer alzflow"):
        SavedModel.load(path)


class Touches:
    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return Path.touch, (self.file,)


def test_loading_runs_no_code(path):
    trace, packed = path.with_name("ran"), io.BytesIO()
    with np.load(arrays_file(path)) as stored:
        np.savez(packed, **{**stored, "slopes": np.array([Touches(trace)])})
    Card.load(path).save(path, packed.getvalue())
    with pytest.raises(InputError, match="damaged"):
        SavedModel.load(path)
    assert not trace.exists()
