"""Sheng et al. 2022: regional measures and SNPs, selected jointly."""
