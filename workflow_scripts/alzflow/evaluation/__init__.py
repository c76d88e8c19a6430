"""Splits, protocols, metrics and intervals."""
