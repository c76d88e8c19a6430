"""The SNP filters, against PLINK and exact arithmetic."""

import shutil
import subprocess
from math import factorial

import numpy as np
import pandas as pd
import pytest
from alzflow.methods.snp_filter import SnpFilter, hardy_weinberg_p
from bed_reader import open_bed, to_bed
from hypothesis import given, settings
from hypothesis import strategies as st

needs_plink = pytest.mark.skipif(not shutil.which("plink1.9"), reason="needs plink1.9")


def plink(prefix, folder, *options):
    command = ["plink1.9", "--bfile", prefix, "--out", folder / "out", "--nonfounders"]
    command += ["--memory", 256, "--threads", 1, "--allow-no-sex", *options]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def assert_agrees_with_plink(prefix, folder, limits):
    """Returns which SNPs pass."""
    with open_bed(prefix.with_suffix(".bed"), num_threads=1) as bed:
        counts, names = bed.read(dtype="float64"), bed.sid
        on_x = np.flatnonzero(bed.chromosome == "23")
        X = np.column_stack([counts, bed.sex == 1]) if len(on_x) else counts
    call_rate, frequency, p = limits
    ours = SnpFilter(call_rate, frequency, p, on_x).fit(X)

    plink(prefix, folder, "--freq", "--hardy")
    frequencies, tests = (pd.read_csv(folder / f"out.{end}", sep=r"\s+") for end in ("frq", "hwe"))
    tests = tests[tests["TEST"].str.startswith("ALL")]
    # PLINK prints four significant digits.
    np.testing.assert_allclose(ours.frequency_, frequencies["MAF"].fillna(0), rtol=6e-4)
    np.testing.assert_allclose(ours.hardy_weinberg_, tests["P"], rtol=6e-4)
    filters = ["--geno", round(1 - call_rate, 6), "--maf", frequency, "--hwe", p]
    plink(prefix, folder, *filters, "include-nonctrl", "--write-snplist")
    assert names[ours.support_].tolist() == (folder / "out.snplist").read_text().split()
    return ours.support_


@needs_plink
@pytest.mark.parametrize("limits", [(0.9, 0.05, 1e-6), (0.95, 0.2, 0.05)])
def test_the_filters_are_plinks_on_autosomes_and_on_x(tmp_path, limits):
    rng = np.random.default_rng(0)
    people, snps = 40, 1500
    frequencies, inbreeding = rng.uniform(0, 1, snps), rng.choice([0, 0, 0.4, 1], snps)
    first, second = rng.random((2, people, snps)) < frequencies
    men = np.arange(people) < 22
    haploid = men[:, None] & (np.arange(snps) >= 1200)
    doubled = np.where(haploid, 0.98, inbreeding) > rng.random((people, snps))
    counts = first + 1.0 * np.where(doubled, first, second)
    counts[rng.random(counts.shape) < rng.uniform(0, 0.12, snps)] = np.nan
    counts[:, 0] = np.nan
    about = {"sex": 2 - men, "chromosome": np.where(haploid[0], "23", "1")}
    to_bed(tmp_path / "set.bed", counts, about | {"bp_position": np.arange(snps) + 1})
    passing = assert_agrees_with_plink(tmp_path / "set", tmp_path, limits)
    assert 0.1 < passing[:1200].mean() < 0.9
    assert 0.1 < passing[1200:].mean() < 0.9


@needs_plink
def test_the_filters_are_plinks_on_hapmap(shared_data, tmp_path):
    plink(shared_data / "genotypes" / "hapmap3", tmp_path, "--chr", 1, 2, "--make-bed")
    assert 0.5 < assert_agrees_with_plink(tmp_path / "out", tmp_path, (0.99, 0.1, 1e-6)).mean() < 1


@settings(derandomize=True, deadline=None, database=None)
@given(st.tuples(*[st.integers(0, 40)] * 3))
def test_the_exact_test_equals_a_count_of_tables(table):
    people, alleles = sum(table), table[1] + 2 * table[2]

    def ways(none, one, two):
        return 2**one * factorial(people) // (factorial(none) * factorial(one) * factorial(two))

    tables = [(people - alleles + two, alleles - 2 * two, two) for two in range(people + 1)]
    counts = [ways(*other) for other in tables if min(other) >= 0]
    expected = sum(count for count in counts if count <= ways(*table)) / sum(counts)
    assert hardy_weinberg_p(*np.array(table)[:, None]) == pytest.approx([expected], rel=1e-9)


def test_new_people_get_the_training_peoples_minor_allele_and_mean():
    training = np.array([[2, 0, 0], [2, 1, 0], [1, 0, 0], [2, 1, 0]])
    new = np.array([[0, 2, 2], [np.nan, np.nan, np.nan]])
    assert SnpFilter().fit(training).transform(new).tolist() == [[2, 2, 0], [0.25, 0.5, 0]]
