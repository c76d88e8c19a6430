# How the Snakemake Workflow Catalog shows this workflow. It also reads config/README.md.
usage:
  mandatory-flags:
    desc: >-
      Install the alzflow package first (docs/install.md). The settings file names the cohort.
      Without one, the workflow runs on a simulated cohort.
    flags: --configfile my.yaml
  software-stack-deployment:
    conda: true
    singularity: false
    singularity+conda: false
  report: false
