"""Gather the permutations, and look for what could mislead a method."""

from alzflow.comparison.audit_summary import summarise

run = summarise
