"""Gather the comparison into scores, differences, calibration and subgroups."""

from alzflow.comparison.summary import summarise

run = summarise
