import re

import pytest
from alzflow.cli.init import init
from alzflow.errors import InputError
from alzflow.layout import workflow_root
from alzflow.settings.load import load_settings, shipped
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "config.yaml"

    def load(text, **overrides):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings([path], overrides)

    return load


def test_a_nested_override_keeps_its_siblings(load):
    defaults = load_settings([])
    changed = load("xiao2017: {svm: {c: [2]}}\nseed: 3", seed=4)
    assert changed["xiao2017"]["svm"] == defaults["xiao2017"]["svm"] | {"c": [2]}
    assert changed["seed"] == 4


@pytest.mark.parametrize("text", ["", "# nothing\n", "qc:\n  # accept: [a]\n", "\ufeffseed: 0\r\n"])
def test_files_that_change_nothing(load, text):
    assert load(text) == load_settings([])


@pytest.mark.parametrize("written", ["1e-3", "1.0e-3", "1E-03", ".001", "0.0010"])
def test_numbers_in_any_spelling(load, written):
    value = load(f"xiao2017: {{vbm: {{p: {written}}}}}")["xiao2017"]["vbm"]["p"]
    assert (type(value), value) == (float, 0.001)


def test_whole_numbers_written_with_a_point_or_passed_as_text(load):
    loaded = load("evaluation: {folds: 5.0}", evaluation={"repeats": "2"})
    assert [repr(loaded["evaluation"][key]) for key in ("folds", "repeats")] == ["5", "2"]


def test_names_that_yaml_would_convert_stay_as_written(load):
    names = ["1", "0.50", "007", "NO", "yes", "true", "True", "1e3", "2020-01-02", "1_000", "1:30"]
    assert load(f"qc: {{reject: [{', '.join(names)}]}}")["qc"]["reject"] == names
    assert load("tasks: [[1, 0]]")["tasks"] == [["1", "0"]]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.from_regex(r"-?[0-9][0-9eE._x]{0,25}", fullmatch=True))
def test_any_number_like_name_stays_as_written(load, name):
    assert load(f"qc: {{accept: [{name}]}}")["qc"]["accept"] == [name]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("evalution: {folds: 3}", "`evalution` is not a setting. Did you mean `evaluation`?"),
        ("xiao2017: {vbm: {cluster: 3}}", "`xiao2017: vbm: cluster` is not a setting. Did you"),
        ("folds: 3", "Did you mean `evaluation: folds`?"),
        ("seed: 1\nqc: {}\nseed: 2", "line 3: `seed` is set twice"),
        ("qc: {reject: p1}", "`qc: reject`: expected a list"),
        ("xiao2017: {vbm: {p: nan}}", "expected a number, found 'nan'"),
        ("seed: many", "`seed`: expected a whole number, found 'many'"),
        ("evaluation: {folds: 1}", "`evaluation: folds`: 1 is less than the minimum of 2"),
        ("imaging: {engine: SyN}", "Did you mean `syn`?"),
        ("atlases: [AAL]", "Did you mean `aal`?"),
        ("xiao2017: {blocks: [texure, vbm]}", "Did you mean `texture`?"),
        ("{cohort: {blocks: {blood: [a]}}, xiao2017: {blocks: [blod]}}", "Did you mean `blood`?"),
        ("xiao2017: {vbm: {p_by_task: {AD-CN: 0.01}}}", "as in `AD vs CN`"),
        ("texture: {planes: {axial: [], coronal: []}}", "has no plane"),
        ("tasks: [AD, CN]", "`tasks`: expected a list of lists"),
        ("imaging.resolution_mm: 2", "A dot stands for nesting"),
        ("tasks: [[AD, CN]\nseed: 1", "at line 2, in the entry that starts at line 1"),
        ("cohort: {sheet: a, bids: b}", "both `sheet` and `bids`"),
        ("cohort: {blocks: {visits: [a]}}", "none of visits, vbm"),
        ("xiao2017: {blocks: [intensity]}", "and not intensity"),
        ("cohort: {blocks: {../x: [a]}}", "'../x' is not allowed"),
        ('cohort: {blocks: {"x\\n": [a]}}', "is not allowed"),
        ("custom_atlases: {aal: {image: a, labels: b, template: c}}", "a built-in name"),
        ("custom_atlases: {mine: {image: a}}", "'labels' is a required property"),
        ("cohort: {blocks: {a: [*_left]}}", "put quotes around"),
        ("cohort:\n\tsheet: a", "Indent with spaces"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
        ("- seed", "must hold `key: value` lines"),
        ("# caf\xe9".encode("latin-1"), "not UTF-8"),
        pytest.param("a: " + "[" * 5000, "not valid YAML", id="deep"),
        pytest.param("#" * 2_000_000, "over 1 MB", id="large"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(InputError, match=f"config.yaml.*{re.escape(message)}"):
        load(text)


def test_all_problems_come_at_once(load):
    with pytest.raises(InputError) as raised:
        load("sed: 1\nevaluation: {folds: x}\natlases: [none]\ntasks: [AD, CN]")
    assert len(str(raised.value).splitlines()) == 4


def test_a_fault_under_cohort_does_not_make_its_blocks_unknown(load):
    with pytest.raises(InputError) as raised:
        load("cohort: {shet: a, blocks: {blood: [a]}}\nxiao2017: {blocks: [blood]}")
    assert "blood" not in str(raised.value)


@pytest.mark.parametrize(
    ("kind", "key", "example"),
    [("bids", "blocks", {"csf": ["tau", "abeta*"]}), ("adni", "field_strength", 1.5)],
)
def test_the_examples_of_a_new_study_are_valid(load, tmp_path, kind, key, example):
    (tmp_path / "input").mkdir()
    init(tmp_path / "study", kind, tmp_path / "input")
    text = (tmp_path / "study" / "config.yaml").read_text()
    loaded = load(re.sub(r"# (?= *[a-z_]+:)", "", text))
    assert loaded["cohort"][key] == example
    assert loaded["evaluation"]["folds"] == 5


def test_every_key_has_a_default_and_an_explanation():
    readme = (workflow_root() / "config" / "README.md").read_text()

    def visit(defaults, schema, *parents):
        assert defaults.keys() == schema["properties"].keys()
        for key, default in defaults.items():
            if isinstance(default, dict) and default:
                visit(default, schema["properties"][key], *parents, key)
            else:
                assert f"`{'.'.join([*parents, key])}`" in readme

    visit(shipped("config"), shipped("config.schema"))
