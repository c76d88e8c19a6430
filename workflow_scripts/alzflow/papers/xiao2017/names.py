"""The names of features and models, as in metrics.tsv and the printed figures."""

OWN_FEATURES = "texture+vbm"

PLAIN = "SVM"
PCA = "PCA"
MULTIKERNEL = "multikernel SVM"
PROPOSED = "covariance SVM-RFE"
TEST_PART = f"{PROPOSED}, 3:1 test part"


def with_k(k: int) -> str:
    return f"{PROPOSED}, K = {k}"


def combination(blocks: list[str]) -> str:
    return "+".join(blocks)
