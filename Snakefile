# alzflow: from raw scans and tables to the results of Alzheimer's classification papers.
# The working directory is the study folder. docs/workflow.md is the manual.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/cohort.smk"
include: "rules/imaging.smk"
include: "rules/features.smk"
include: "rules/papers.smk"


rule all:
    """Everything that the cohort supports, and the report."""
    default_target: True
    input:
        study.target("all"),


rule cohort:
    """Visits, scans and exclusions, after every scan is processed and checked."""
    input:
        study.target("cohort"),


rule features:
    """Every feature block that the cohort supports."""
    input:
        study.target("features"),


rule xiao2017:
    """Xiao et al. 2017: VBM clusters and texture, with covariance-guided SVM-RFE."""
    input:
        study.target("xiao2017"),


rule report:
    """One page on the cohort and on the papers that have been run or are asked for."""
    input:
        study.target("report"),


onstart:
    study.hold()
