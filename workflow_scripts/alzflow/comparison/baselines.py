"""The plain models that a method has to beat."""

from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from alzflow.comparison.inputs import columns_of, features_name
from alzflow.comparison.roster import LOGISTIC, VOXEL_SVM, Method
from alzflow.evaluation.engine import Model
from alzflow.methods.kernel_rows import KernelRows, inner_products
from alzflow.methods.searched import searched
from alzflow.methods.sharing import Shared
from alzflow.papers.sample import Sample

LOGISTIC_C = [0.001, 0.01, 0.1, 1, 10]
# For voxels whose total variance is 1.
SVM_C = [0.1, 1, 10, 100]


def standardising() -> list[tuple[str, Any]]:
    return [("impute", SimpleImputer(keep_empty_features=True)), ("scale", StandardScaler())]


def baseline_model(method: Method, sample: Sample, seed: int) -> Model:
    columns = columns_of(method, sample)
    inputs = sample.matrix(columns)
    if method.name == VOXEL_SVM:
        assert sample.vbm
        rows = inputs[:, 0].astype(int)
        products = np.zeros((rows.max() + 1,) * 2)
        products[np.ix_(rows, rows)] = inner_products(sample.vbm.voxels, rows)
        svm = SVC(kernel="precomputed", class_weight="balanced", break_ties=True)
        steps, cs = [("kernel", KernelRows(Shared(products))), ("model", svm)], SVM_C
    else:
        logistic = LogisticRegression(class_weight="balanced", max_iter=1000)
        steps, cs = [*standardising(), ("model", logistic)], LOGISTIC_C
    grid = {"model__C": cs} if method.name in (LOGISTIC, VOXEL_SVM) else {}
    estimator = searched(Pipeline(steps), grid, seed)
    return Model(features_name(columns), method.name, estimator, inputs, columns=columns)
