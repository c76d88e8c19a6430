"""Code hashes and fingerprints, on which every rerun rests."""

import os
import shutil

import grimp
import pytest
from alzflow.layout import PACKAGE
from alzflow.workflow import fingerprints
from alzflow.workflow.code_hash import code_hash, import_closure
from alzflow.workflow.fingerprints import Fingerprints

STEP = """
from typing import TYPE_CHECKING
import numpy
from toy.pages import direct
if TYPE_CHECKING:
    import toy.other.typed
def run():
    from toy.lazy import work
"""
TOY = {
    "__init__.py": "",
    "step.py": STEP,
    "lazy.py": "import toy.step\nimport toy.deep",
    "deep.py": "",
    "unused.py": "",
    "pages/__init__.py": "",
    "pages/direct.py": "",
    "pages/sibling.py": "",
    "pages/templates/page.html": "",
    "pages/__pycache__/direct.pyc": "",
    "other/__init__.py": "",
    "other/typed.py": "",
    "other/data.txt": "",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_hash_covers_imported_modules_and_their_data_and_no_more(tmp_path):
    def hashed(place, files):
        return code_hash("toy.step", package=write(tmp_path / str(place) / "toy", files))

    original = hashed("original", TOY)
    counted = {
        name
        for place, name in enumerate(TOY)
        if hashed(place, TOY | {name: TOY[name] + "\nedited = 1"}) != original
    }
    modules = {"__init__", "step", "lazy", "deep", "pages/__init__", "pages/direct"}
    assert counted == {f"{name}.py" for name in modules} | {"pages/templates/page.html"}


def test_closures_agree_with_the_import_linter():
    graph = grimp.build_graph("alzflow", exclude_type_checking_imports=True, cache_dir=None)
    steps = graph.find_children("alzflow.steps")
    assert len(steps) > 10
    for step in steps:
        files = (path for path in import_closure(step) if path.stem != "__init__")
        ours = {".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in files}
        theirs = graph.find_upstream_modules(step) | {step}
        assert ours == {module for module in theirs if not graph.find_children(module)}


@pytest.fixture
def fingerprint(tmp_path):
    """Each call stands for a new run, which shares only the stored cache with the last."""
    return lambda path: Fingerprints(tmp_path / "cache.json").of([path])[0]


def test_a_fingerprint_ignores_path_and_time(tmp_path, fingerprint):
    write(tmp_path, {"a.nii": "same", "b/c.nii": "same", "d.nii": "else", "a.mgh": "same"})
    os.utime(tmp_path / "a.nii", (1, 1))
    first, *others = (fingerprint(tmp_path / n) for n in ("a.nii", "b/c.nii", "d.nii", "a.mgh"))
    assert [other == first for other in others] == [True, False, False]


def test_a_replacement_of_the_same_size_and_time_is_noticed(tmp_path, fingerprint):
    write(tmp_path, {"a.nii": "old", "b.nii": "new"})
    for name in ("a.nii", "b.nii"):
        os.utime(tmp_path / name, (1, 1))
    before = fingerprint(tmp_path / "a.nii")
    (tmp_path / "b.nii").replace(tmp_path / "a.nii")
    assert fingerprint(tmp_path / "a.nii") != before


def test_an_unchanged_file_is_not_read_again(tmp_path, fingerprint, monkeypatch):
    scan = write(tmp_path, {"a.nii": "content"}) / "a.nii"
    before = fingerprint(scan)
    monkeypatch.setattr(fingerprints, "_content", pytest.fail)
    assert fingerprint(scan) == before


@pytest.mark.parametrize(
    "pair", [("a.hdr", "a.img"), ("a.b.img", "a.b.hdr"), ("A.HDR", "A.IMG"), ("a.hdr", "a.img.gz")]
)
def test_both_files_of_an_analyze_pair_count(tmp_path, fingerprint, pair):
    named, partner = pair
    before = fingerprint(write(tmp_path, {named: "1", partner: "2"}) / named)
    assert fingerprint(write(tmp_path, {partner: "33"}) / named) != before


def test_a_dicom_folder_counts_by_the_content_of_its_slices(tmp_path, fingerprint):
    series = write(tmp_path / "series", {"1.dcm": "a", "more/2": "b"})
    before = fingerprint(series)
    renamed = write(tmp_path / "1.2.840", {"x": "b", "y": "a", ".DS_Store": "c"})
    assert fingerprint(renamed) == before
    assert fingerprint(write(series, {"more/2": "cc"})) != before
    shutil.rmtree(series)
    assert fingerprint(series) == "unreadable"
