"""Gather a paper's fits into its metrics and predictions."""

from alzflow.papers.summary import summarise

run = summarise
