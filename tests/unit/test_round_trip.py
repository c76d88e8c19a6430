"""The simulator's truth, as the readers give it back from both layouts."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from alzflow.cohort.build import build_index
from alzflow.cohort.index import Index
from alzflow.cohort.outcomes import outcomes
from alzflow.features.snps import read_snps
from alzflow.files import read_json
from alzflow.imaging.reading import UnusableScanError, read_scan
from alzflow.settings.load import load_settings
from alzflow.simulate.download import simulate
from alzflow.simulate.options import LAYOUTS, Options
from alzflow.workflow.sources import candidates, genotyped_people

ELECSYS_LIMITS = {"abeta42": (200, 1700), "tau": (80, 1300), "ptau": (8, 120)}
# The tables give no day of birth.
AGE_TOLERANCE = 0.1


@dataclass
class Trip:
    folder: Path
    truth: dict
    index: Index

    def visits(self):
        """Each true person and visit, with the visit as read and its features."""
        rows = {(v.participant, v.month): row for row, v in enumerate(self.index.visits)}
        for person in self.truth["people"]:
            for true in person["visits"]:
                row = rows.pop((person["participant"], true["month"]))
                features = {
                    name: values[row]
                    for block in self.index.blocks.values()
                    for name, values in block.items()
                }
                yield person, true, self.index.visits[row], features
        assert not rows


def read(folder, **cohort):
    settings = load_settings([], {"cohort": {"adni": str(folder), **cohort}})
    index = build_index(settings["cohort"], folder.parent / "study")
    return Trip(folder, read_json(folder / "truth.json"), index)


def round_trip(factory, **options):
    folder = factory.mktemp("trip") / "a [simulated] download"
    simulate(folder, Options(**options))
    return read(folder)


@pytest.fixture(scope="module", params=LAYOUTS)
def tables(request, tmp_path_factory):
    return round_trip(tmp_path_factory, people=72, layout=request.param, images="none")


@pytest.fixture(scope="module", params=LAYOUTS)
def imaged(request, tmp_path_factory):
    return round_trip(tmp_path_factory, people=14, layout=request.param, voxel_mm=4.5)


def test_people_visits_and_diagnoses(tables):
    assert tables.index.simulated
    for person, true, visit, _ in tables.visits():
        for key in ("diagnosis", "date", "phase"):
            assert getattr(visit, key) == true[key]
        assert visit.age == pytest.approx(true["age"], abs=AGE_TOLERANCE)
        assert (visit.sex, visit.education) == (person["sex"], person["education"])
        assert visit.handedness[0].upper() == person["handedness"]
        if person["phase"] in ("ADNI1", "ADNIGO", "ADNI2"):
            assert visit.group == person["group"]
    left_out = {one.participant for one in tables.index.exclusions if one.item == "visit"}
    assert [name[-4:] for name in left_out] == [tables.truth["never_enrolled"][0][-4:]]


def test_apoe_tests_and_vital_signs(tables):
    for person, true, _, features in tables.visits():
        values = true["values"]
        assert [features["allele1"], features["allele2"]] == person["apoe"]
        expected = {
            "MMSE": values["mmse"],
            "ADAS13": values["adas13"],
            "CDRSB": sum(true["cdr_boxes"]),
            "FAQ": sum(true["faq_items"]),
            "LDELTOTAL": values["delayed_story"],
            "RAVLT_immediate": sum(true["learning_trials"]),
            "RAVLT_forgetting": true["learning_trials"][-1] - true["delayed_words"],
            "VSPULSE": values.get("pulse"),
            "weight_kg": values["weight_kg"],
            "temperature_c": values["temperature_c"],
        }
        if true["month"] == 0:
            laboratory = "urmc" if person["phase"] in ("ADNI3", "ADNI4") else "lab"
            expected |= {
                "height_cm": values["height_cm"],
                f"{laboratory}_BAT126": values.get("vitamin_b12"),
            }
        assert {name: features[name] for name in expected} == pytest.approx(expected, abs=0.15)


def test_csf_is_of_one_assay_and_kept_at_its_limits(tables):
    censored = set()
    for _, true, _, features in tables.visits():
        for name, (low, high) in ELECSYS_LIMITS.items():
            value = true["elecsys"].get(name)
            assert features[name] == (value and min(max(value, low), high))
            censored |= {name} if features[name] != value else set()
    assert censored == set(ELECSYS_LIMITS)


def test_the_older_assay_gives_its_medians(tables):
    for _, true, _, features in read(tables.folder, csf_source="AlzBio3").visits():
        for name in ELECSYS_LIMITS:
            assert features[name] == true["alzbio3"].get(name)


def test_freesurfer_is_of_one_version_and_passed_its_checks(tables):
    version = "5.1" if tables.truth["options"]["layout"] == "old" else "7.4"
    for person, true, visit, features in tables.visits():
        run = true["freesurfer"]
        used = run["passed"] and run["version"] == version
        for name in ("lh_entorhinal", "rh_insula", "Left-Hippocampus", "Right-Amygdala", "CSF"):
            assert features[name] == (run["regions"][name] if used else None)
        if used:
            assert visit.icv == pytest.approx(person["icv_ml"])


def test_outcomes(tables):
    found = {outcome.participant: outcome for outcome in outcomes(tables.index.visits)}
    changes = set()
    for person in tables.truth["people"]:
        outcome, change = found[person["participant"]], person["change"] or {}
        month, to = change.get("month"), change.get("to")
        assert outcome.follow_up_months == person["followed_months"]
        assert outcome.conversion_month == (month if to != "CN" else None)
        assert outcome.reversion_month == (month if to == "CN" else None)
        changes.add(to)
    assert changes == {None, "CN", "MCI", "AD"}


def test_genotypes_across_builds_and_strands(tables):
    people = genotyped_people(tables.index)
    files = list(map(Path, tables.index.genotypes))
    counts, listed = read_snps(files, list(people["months"]), people["apoe"], None)
    everyone = [person["participant"] for person in tables.truth["people"]]
    assert set(counts.index) == {p["participant"] for p in tables.truth["people"] if p["genotyped"]}
    assert {*tables.truth["planted"]["snps"], "rs7412"} <= set(counts)
    assert counts.shape[1] > 80

    true = {snp["name"]: snp for snp in tables.truth["snps"]}
    rows = [everyone.index(name) for name in counts.index]
    for snp in (snp for snp in listed if not snp.left_out):
        planted = true[snp.snp]
        assert snp.gene == planted["gene"]
        assert set(planted["alleles"]) not in ({"A", "T"}, {"C", "G"})
        first = np.array(planted["counts"], float)[rows]
        # The reader counts the C or G allele, which is the same one on either strand.
        expected = first if planted["alleles"][0] in "CG" else 2 - first
        np.testing.assert_array_equal(counts[snp.snp], expected)


def test_adnimerge_alone_gives_the_same_visits(tmp_path):
    simulate(tmp_path / "download", Options(people=30, layout="old", images="none"))
    shutil.rmtree(tmp_path / "download" / "Genetic Data")
    for table in (tmp_path / "download").rglob("*.csv"):
        if table.name != "ADNIMERGE.csv":
            table.unlink()
    for person, true, visit, features in read(tmp_path / "download").visits():
        assert (visit.diagnosis, visit.date) == (true["diagnosis"], true["date"])
        assert visit.age == pytest.approx(true["age"], abs=AGE_TOLERANCE)
        assert features["e4_count"] == person["apoe"].count(4)
        assert features["abeta42"] == (
            min(true["elecsys"]["abeta42"], 1700) if true["elecsys"] else None
        )


def best(trip, content):
    return {
        (series["participant"], series["month"]): series["series_id"]
        for series in trip.truth["series"]
        if series["best"] and series["content"] == content
    }


def test_each_visit_gets_its_best_readable_t1(imaged):
    by_image = {f"I{series['image_id']}": series for series in imaged.truth["series"]}
    chosen, refused = {}, set()
    for scan in imaged.index.scans:
        for source in candidates(scan):
            series = by_image["I" + source.image.removeprefix("I")]
            try:
                read_scan(source)
            except UnusableScanError:
                refused.add(series["fault"])
                continue
            chosen[scan.participant, scan.month] = series["series_id"]
            assert scan.field_strength == series["field_strength"]
            break
    assert chosen == best(imaged, "t1")
    assert refused == {"missing slice", "doubled slice"}


def test_each_visit_gets_its_fdg_scan_and_no_other_tracer(imaged):
    series_of = {series["image_id"]: series["series_id"] for series in imaged.truth["series"]}
    chosen = {
        (scan.participant, scan.month): {
            series_of[int(entry["image"].removeprefix("I"))] for entry in scan.series
        }
        for scan in imaged.index.pet
    }
    assert chosen == {visit: {series} for visit, series in best(imaged, "fdg").items()}
