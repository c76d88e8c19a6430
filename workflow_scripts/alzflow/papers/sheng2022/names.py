"""The names of blocks, features and models, as in metrics.tsv and the printed figures."""

from collections.abc import Sequence

FREESURFER = ("thickness", "volume")
OWN_REGIONS = "gm_desikan"
SNP = "snp"

PROPOSED = "joint selection"
KNN, TREE, ENSEMBLE = "KNN", "tree", "ensemble"
LR_RFE, KERNEL_PCA = "LR-RFE", "kernel PCA"
# The filters that the paper compares its Fisher score with, by their names in `methods`.
OTHER_FILTERS = {"mutual_information": "mutual information", "f_test": "F-test", "mrmr": "mRMR"}


def variant(change: str) -> str:
    """The proposed model with another classifier or filter."""
    return f"{PROPOSED}, {change}"


def feature_sets(blocks: Sequence[str]) -> dict[str, list[str]]:
    """Each modality alone and then both, by name, if there are two."""
    imaging = [block for block in blocks if block != SNP]
    sets = [[SNP], imaging] if imaging and SNP in blocks else []
    return {"+".join(each): each for each in (*sets, list(blocks))}
