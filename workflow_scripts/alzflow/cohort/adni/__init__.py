"""A raw ADNI download, as the cohort."""
