"""Gupta et al. 2019: MRI, FDG-PET, CSF and APOE, fused."""
