# alzflow: from raw scans and tables to the results of Alzheimer's classification papers.
# The working directory is the study folder. docs/workflow.md is the manual.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/cohort.smk"
include: "rules/imaging.smk"
include: "rules/features.smk"
include: "rules/radiomics.smk"
include: "rules/pet.smk"
include: "rules/longitudinal.smk"
include: "rules/freesurfer.smk"
include: "rules/papers.smk"
include: "rules/report.smk"
include: "rules/comparison.smk"
include: "rules/prediction.smk"
include: "rules/prepare.smk"


rule all:
    """Everything that the cohort supports but the audit, and the report."""
    default_target: True
    input:
        study.target("all"),
        behind.of_target("all"),


rule cohort:
    """Visits, scans and exclusions, after every scan is processed and checked."""
    input:
        study.target("cohort"),
        behind.of_target("cohort"),


rule features:
    """Every feature block that the cohort supports."""
    input:
        study.target("features"),
        behind.of_target("features"),


rule gupta2019:
    """Gupta et al. 2019: MRI, FDG-PET, CSF and APOE, fused for a kernel SVM."""
    input:
        study.target("gupta2019"),
        behind.of_target("gupta2019"),


rule huang2017:
    """Huang et al. 2017: longitudinal voxels, classified in a hierarchy."""
    input:
        study.target("huang2017"),
        behind.of_target("huang2017"),


rule sanchez2021:
    """Sánchez-Reyna et al. 2021: a genetic algorithm over clinical tables."""
    input:
        study.target("sanchez2021"),
        behind.of_target("sanchez2021"),


rule sheng2022:
    """Sheng et al. 2022: FreeSurfer regions and SNPs, selected jointly."""
    input:
        study.target("sheng2022"),
        behind.of_target("sheng2022"),


rule xiao2017:
    """Xiao et al. 2017: VBM clusters and texture, with covariance-guided SVM-RFE."""
    input:
        study.target("xiao2017"),
        behind.of_target("xiao2017"),


rule report:
    """One page on the cohort and on the papers that have been run or are asked for."""
    input:
        study.target("report"),
        behind.of_target("report"),


onstart:
    study.hold()


onsuccess:
    study.conclude()
