from alzflow.methods.clusters import ClusterVolumes
from alzflow.methods.covariance_rfe import CovarianceRfeSvm
from alzflow.methods.sharing import remembered
from alzflow.methods.svm_grid import GridSvm, SvmGrid
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

SMALL = SvmGrid(c=(1, 4), gamma=(1,))


@parametrize_with_checks(
    [
        ClusterVolumes(p=0.05),
        CovarianceRfeSvm(k=(0, 1), grid=SMALL, folds=2),
        GridSvm(grid=SvmGrid(c=(1,), gamma=(1,), degree=2), folds=2),
        GridSvm(make_pipeline(SimpleImputer(), StandardScaler()), SMALL, folds=2),
        remembered(StandardScaler()),
    ]
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)
