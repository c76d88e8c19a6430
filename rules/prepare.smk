# Snakemake builds the envs of the jobs that it plans, so each env gets a job.
rule environment:
    output:
        temp(touch(paths.ENV_TRIED)),
    log:
        "logs/environment/{env}.log",
    localrule: True
    conda:
        "../envs/{env}.yaml"
    shell:
        "true > {log:q}"


rule prepare:
    """All that a default run would download or install, so that compute nodes need no network."""
    input:
        study.prepared,
