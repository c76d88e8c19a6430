"""PLINK sets and VCF files, against literal bytes and against PLINK itself."""

import gzip
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from alzflow.cohort.build import build_index
from alzflow.cohort.genotypes.genome import BUILDS, genes, landmarks
from alzflow.errors import InputError
from alzflow.features.snps import read_snps
from alzflow.steps import snp_block
from alzflow.tsv import read_tsv
from alzflow.workflow.sources import genotype_sources, genotyped_people
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

HG18 = {"rs2075650": "19 50087459", "rs11136000": "8 27520436", "rs1": "8 27520000"}
HG19 = {"rs2075650": "19 45395619", "rs11136000": "8 27464519", "rs1": "8 27464083"}
OTHER_STRAND = str.maketrans("ACGT", "TGCA")
VCF = """##fileformat=VCFv4.1
##FILTER=<ID=LowQual,Description="Low quality">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##contig=<ID=chr19,length=59128983>
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT 002_S_0295 941_S_10002 002_S_0413
chr19 45395619 . A G . PASS . GT 0/1 1|1 ./.
chr19 45395700 . C T . . . GT 0/0 ./1 1/1
chr19 45395800 . C T . LowQual . GT 0/0 0/1 1/1
chr19 45395900 . C T,G . PASS . GT 0/0 0/2 1/1
chr19 45396000 . CT C . PASS . GT 0/0 0/1 1/1
chr19 50087459 . A G . PASS . GT 0/0 0/1 1/1
"""


def write_vcf(path, text=VCF):
    lines = (line if line[:2] == "##" else line.replace(" ", "\t") for line in text.splitlines())
    path.write_text("\n".join(lines) + "\n")
    return path


def write_plink(prefix, people, markers, places=HG19):
    """`markers` maps a name to its two alleles and each person's genotype, as "AG: AA AG 00"."""
    bed, bim = bytearray(b"\x6c\x1b\x01"), []
    for name, text in markers.items():
        (one, other, _), *calls = text.split()
        chromosome, position = places[name.removeprefix("GSA-")].split()
        bim.append(f"{chromosome}\t{name}\t0\t{position}\t{one}\t{other}\n")
        codes = [1 if call == "00" else (3, 2, 0)[call.count(one)] for call in calls]
        for start in range(0, len(codes), 4):
            bed.append(sum(code << 2 * k for k, code in enumerate(codes[start : start + 4])))
    prefix.with_suffix(".bim").write_text("".join(bim))
    prefix.with_suffix(".fam").write_text("".join(f"1 {name} 0 0 1 -9\n" for name in people))
    prefix.with_suffix(".bed").write_bytes(bed)
    return prefix.with_suffix(".bed")


def read(files, people, apoe=None, build=None):
    counts, snps = read_snps(files, people, apoe or {}, build)
    return counts.fillna(-1).to_dict("list"), {s.snp: s.left_out for s in snps if s.left_out}


def index_of(folder, people, **cohort):
    rows = "".join(f"{name},CN,E3E4\n" for name in people)
    (folder / "people.csv").write_text("participant,diagnosis,APOE\n" + rows)
    return build_index({"sheet": "people.csv", **cohort}, folder)


def test_releases_on_two_builds_and_strands_are_joined(tmp_path):
    old = {"rs2075650": "GA: GG GA", "rs11136000": "TC: CC 00", "rs1": "AC: AA CC"}
    new = {"GSA-rs2075650": "TC: TT CC TC", "rs11136000": "0G: GG GG GG"}
    files = [
        write_plink(tmp_path / "old", ["002_S_0001", "002_S_0002"], old, HG18),
        write_plink(tmp_path / "new", ["7_002_S_6003", "941_S_10002", "other"], new),
    ]
    people = ["002_S_0001", "002_S_0002", "002_S_6003", "941_S_10002", "941_S_1000"]
    assert read(files, people) == (
        {"rs11136000": [2, -1, 2, 2], "rs2075650": [2, 1, 0, 2]},
        {"rs1": "not on every chip used"},
    )
    # With nobody from the second chip, it costs no SNP.
    assert read(files, people[:2])[0]["rs1"] == [0, 2]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("AT: AT", "AT: AA", "strand"),
        ("CG: CC", "0G: GG", "strand"),
        ("AG: AG", "AC: AC", "differ"),
    ],
)
def test_what_cannot_be_aligned_is_dropped(tmp_path, first, second, words):
    files = [
        write_plink(tmp_path / name, [name], {"rs2075650": "AG: AG", "rs1": marker})
        for name, marker in (("a", first), ("b", second))
    ]
    counts, left_out = read(files, ["a", "b"])
    assert list(counts) == ["rs2075650"]
    assert words in left_out["rs1"]


@settings(
    derandomize=True,
    max_examples=30,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    pair=st.sampled_from(["GA", "GT", "CA", "CT"]),
    truth=st.lists(st.integers(0, 2), min_size=1, max_size=9),
    swapped=st.booleans(),
    flipped=st.booleans(),
)
def test_a_count_depends_on_no_strand_allele_order_or_other_person(
    tmp_path, pair, truth, swapped, flipped
):
    calls = " ".join(pair[0] * count + pair[1] * (2 - count) for count in truth)
    marker = f"{pair[::-1] if swapped else pair}: {calls}"
    people = [f"p{number}" for number in range(len(truth))]
    marker = marker.translate(OTHER_STRAND) if flipped else marker
    bed = write_plink(tmp_path / "set", people, {"rs2075650": marker})
    assert read([bed], people)[0] == {"rs2075650": truth}
    assert read([bed], people[:1])[0] == {"rs2075650": truth[:1]}


def test_the_apoe_snps_come_from_the_apoe_alleles(tmp_path):
    people = ["e2e2", "e2e4", "e3e3", "e3e4", "e4e4", "untyped"]
    markers = {"rs2075650": "AG: AA AA AA AA AA AA", "rs7412": "TC: CC CC CC CC CC TC"}
    bed = write_plink(tmp_path / "set", people, markers, HG19 | {"rs7412": "19 45412079"})
    counts, _ = read([bed], people, {name: [int(name[1]), int(name[3])] for name in people[:5]})
    assert counts["rs429358"] == [0, 1, 0, 1, 2, -1]
    assert counts["rs7412"] == [0, 1, 2, 2, 2, 1]


def test_a_vcf_takes_its_build_from_its_header_and_its_names_from_a_chip(tmp_path):
    vcf = write_vcf(tmp_path / "calls.vcf")
    people = ["002_S_0295", "002_S_0413", "941_S_10002"]
    counts, left_out = read([vcf], people)
    assert counts == {"hg19_19_45395619": [1, -1, 2], "hg19_19_45395700": [2, 0, -1]}
    assert list(left_out) == ["hg19_19_45395900", "hg19_19_45396000"]
    bed = write_plink(tmp_path / "chip", ["z"], {"rs2075650": "CT: TT"})
    assert read([vcf, bed], [*people, "z"])[0] == {"rs2075650": [1, -1, 2, 0]}


def test_the_chromosomes_of_one_run_are_one_release(tmp_path):
    chr8 = VCF[: VCF.index("##contig")] + (
        "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT 941_S_10002 002_S_0413 002_S_0295\n"
        "8 27464519 rs11136000 T C . PASS . GT 0/0 0/1 1/1\n"
    )
    files = [write_vcf(tmp_path / "chr19.vcf"), write_vcf(tmp_path / "chr8.vcf", chr8)]
    counts, _ = read(files, ["002_S_0295", "941_S_10002"])
    assert (counts["rs11136000"], counts["hg19_19_45395619"]) == ([2, 0], [1, 2])


def test_an_unknown_build_is_asked_for(tmp_path):
    write_plink(tmp_path / "set", ["a"], {"rs1": "AG: AG"})
    with pytest.raises(InputError, match=r"Set `cohort\.genome_build`"):
        index_of(tmp_path, ["a"], genotypes=["set"])
    assert index_of(tmp_path, ["a"], genotypes=["set"], genome_build="hg19").genotyped == ["a"]


def test_a_sheet_gets_its_snp_block(tmp_path, monkeypatch):
    folder = tmp_path / "chip [1] data"
    folder.mkdir()
    write_plink(folder / "set", ["sub-b", "a"], {"rs2075650": "AG: 00 GG"})
    cohort = {"genotypes": [folder.name], "blocks": {"apoe": ["APOE"]}}
    index = index_of(tmp_path, ["a", "b", "c"], **cohort)
    assert [(e.participant, e.cause) for e in index.exclusions] == [("c", "No genotypes")]
    files = [tmp_path / source.path for source in genotype_sources(index)]
    snp_block.run(files, genotyped_people(index), None, tmp_path / "snp", tmp_path / "snps")
    assert (tmp_path / "snp").read_text().splitlines() == [
        "participant\tmonth\trs429358\trs7412\trs2075650",
        "a\t0\t1\t2\t2",
        "b\t0\t1\t2\tn/a",
    ]
    listed = read_tsv(tmp_path / "snps").set_index("snp").loc["rs2075650"]
    assert list(listed[["gene", "counted", "other"]]) == ["TOMM40", "G", "A"]


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda bed: cut(bed, -1), "cut short, or from another set"),
        (lambda bed: cut(bed, 0), "does not start as"),
        (lambda bed: cut(bed.with_suffix(".bim"), -4), r"set\.bim is cut short"),
        (lambda bed: cut(bed.with_suffix(".bim"), -12), r"set\.bim is cut short"),
        (lambda bed: cut(bed.with_suffix(".fam"), 0), r"set\.fam is cut short"),
        (lambda bed: bed.with_suffix(".fam").unlink(), r"lacks set\.fam"),
        (lambda bed: bed.with_suffix(".fam").write_text("1 x 0 0 1 -9\n"), "nobody in the cohort"),
        (lambda bed: shutil.rmtree(bed.parent), "there is no PLINK set"),
    ],
)
def test_a_damaged_plink_set_is_named(tmp_path, damage, words):
    (tmp_path / "g").mkdir()
    damage(write_plink(tmp_path / "g" / "set", ["a"], {"rs2075650": "AG: AG", "rs1": "AG: AG"}))
    with pytest.raises(InputError, match=words):
        index_of(tmp_path, ["a"], genotypes=["g"])


@pytest.mark.parametrize("size", [0, 30, -3, -20])
@pytest.mark.parametrize("name", ["calls.vcf", "calls.vcf.gz"])
def test_a_truncated_vcf_is_named(tmp_path, name, size):
    vcf = write_vcf(tmp_path / name)
    if name.endswith(".gz"):
        vcf.write_bytes(gzip.compress(vcf.read_bytes()))
    assert index_of(tmp_path, ["002_S_0295"], genotypes=[name]).genotyped
    cut(vcf, size)
    with pytest.raises(InputError, match=f"{name} is cut short"):
        index_of(tmp_path, ["002_S_0295"], genotypes=[name])


def test_a_vcf_needs_no_final_newline(tmp_path):
    vcf = write_vcf(tmp_path / "calls.vcf")
    whole = read([vcf], ["002_S_0413"])
    cut(vcf, -1)
    assert read([vcf], ["002_S_0413"]) == whole


def test_a_landmark_moves_with_its_neighbours_from_build_to_build():
    for name, places in landmarks().items():
        where, position = places["hg19"]
        gene = min(genes("hg19")[where], key=lambda gene: gene.distance(position))
        if gene.distance(position) < 100_000:
            spans = [next(g for g in genes(b)[where] if g.name == gene.name) for b in BUILDS]
            anchors = [[span.start for span in spans], [span.end for span in spans]]
        else:  # rs3094315, at the tip of chromosome 1, as dbSNP 151 has it
            anchors = [[742429, 752566, 817186]]
        shifts = [{places[b][1] - at for b, at in zip(BUILDS, a, strict=True)} for a in anchors]
        assert 1 in map(len, shifts), (name, shifts)


def plink_counts(tmp_path, *source):
    """Each sample's count of the allele that the column's name ends with."""
    if not (program := shutil.which("plink1.9")):
        pytest.skip("needs plink1.9")
    options = ["--recode", "A", "--memory", "500", "--threads", "1", "--out", tmp_path / "plink"]
    subprocess.run([program, *source, *options], check=True, capture_output=True)
    return pd.read_csv(tmp_path / "plink.raw", sep=" ", index_col="IID", low_memory=False).iloc[
        :, 5:
    ]


def assert_equal_to_plink(counts, snps, expected):
    columns = {name.rpartition("_")[0]: name for name in expected}
    for snp in (snp for snp in snps if not snp.left_out):
        theirs = expected.loc[counts.index, columns[snp.snp]]
        same = columns[snp.snp].rpartition("_")[2] == snp.counted
        np.testing.assert_array_equal(counts[snp.snp], theirs if same else 2 - theirs, snp.snp)


def test_a_set_that_plink_made_has_its_counts(tmp_path):
    rng = np.random.default_rng(0)
    people = [f"p{number:02d}" for number in range(13)]
    lines = [
        " ".join([name, name, "0 0 1 -9", *rng.choice(["A A", "A G", "G G", "0 0"], 2), "C T"])
        for name in people
    ]
    (tmp_path / "text.ped").write_text("\n".join(lines) + "\n")
    markers = [place.replace(" ", f" {name} 0 ") for name, place in HG19.items()]
    (tmp_path / "text.map").write_text("\n".join(markers) + "\n")
    expected = plink_counts(tmp_path, "--file", tmp_path / "text", "--make-bed")
    counts, snps = read_snps([tmp_path / "plink.bed"], people, {}, None)
    assert counts.shape == (13, 3)
    assert_equal_to_plink(counts, snps, expected)


@pytest.mark.parametrize(
    ("name", "option", "build", "people"),
    [("hapmap3.bed", "--bfile", "hg18", 957), ("apoe.vcf.gz", "--vcf", "hg19", 2504)],
)
def test_real_files_have_plinks_counts(shared_data, tmp_path, name, option, build, people):
    path = shared_data / "genotypes" / name
    expected = plink_counts(tmp_path, option, str(path).removesuffix(".bed"))
    counts, snps = read_snps([path], list(expected.index), {}, None)
    assert len(counts) == people
    assert counts.shape[1] >= 3
    assert {snp.build for snp in snps} == {build}
    assert_equal_to_plink(counts, snps, expected)


def test_a_real_vcf_reads_alike_without_its_index_and_not_at_all_when_cut(shared_data, tmp_path):
    indexed = shared_data / "genotypes" / "apoe.vcf.gz"
    copy = tmp_path / shutil.copyfile(indexed, tmp_path / "apoe.vcf.gz")
    people = ["HG00096", "HG00097", "HG00099"]
    assert read([copy], people) == read([indexed], people)
    cut(copy, -28)
    with pytest.raises(InputError, match="cut short"):
        read([copy], people)
