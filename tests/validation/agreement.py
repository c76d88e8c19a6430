"""Measures of agreement with other people's labels."""

import numpy as np
import pandas as pd

HIPPOCAMPI = (47, 48)
LATERAL_VENTRICLES = (51, 52)


def dice(ours, theirs):
    return 2 * np.sum(ours & theirs) / (ours.sum() + theirs.sum())


def mean_dice(ours, theirs, labels):
    return np.mean([dice(ours == label, theirs == label) for label in labels])


def grey_labels(shared_data):
    """The labels that the MICCAI challenge classes as grey matter, and IXI shares."""
    names = pd.read_csv(shared_data / "miccai2012" / "label-names.csv")
    numbers = names.loc[names["Class"] == "GM", "Label Number"]
    return numbers[~numbers.between(80, 99)].to_numpy()  # IXI's white matter, unused by MICCAI


def show(title, value):
    print(f"\n{title}: {value}" if isinstance(value, str) else f"\n{title}\n{value.round(3)}")
