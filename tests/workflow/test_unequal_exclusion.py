"""Both ways to run the workflow end with the notice of unequal exclusion."""

import os

NOTICE = "AD 6 of 20 (30.0%), CN 0 of 20 (0.0%)"


def test_the_notice_is_given_once_even_with_nothing_to_do(tables):
    assert "different rates" not in tables.run("cohort")
    # Counts that no job will replace stand in for forty registrations.
    losses = tables.results / "cohort" / "qc_losses.tsv"
    written = losses.stat().st_mtime_ns
    losses.write_text(losses.read_text() + "t1\tAD\t1\t20\t6\nt1\tCN\t1\t20\t0\n")
    os.utime(losses, ns=(written, written))

    assert tables.snakemake("features").count(NOTICE) == 1
    assert tables.run("report").count(NOTICE) == 1
    assert NOTICE in (tables.results / "report.html").read_text("utf-8")
    output = tables.run("cohort")
    assert "Everything is up to date" in output
    assert output.count(NOTICE) == 1
