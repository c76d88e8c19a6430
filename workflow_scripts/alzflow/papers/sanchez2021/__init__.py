"""Sánchez-Reyna et al. 2021: a genetic algorithm over clinical tables."""
