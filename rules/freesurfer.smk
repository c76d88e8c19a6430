# The subject's folder is not declared: Snakemake would delete hours of work before a retry.
rule freesurfer:
    input:
        ancient(paths.INDEX),
        paths.SCAN.status,
    output:
        paths.SURFER.measures,
    log:
        "logs/freesurfer/sub-{label}_ses-{session}.log",
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs(mem_mb=12000, runtime=1440),
    params:
        **step(
            "freesurfer",
            candidates=scans.candidates("t1"),
            status=paths.SCAN.status,
            override=scans.override,
            program=settings["run_freesurfer"]["program"],
            options=settings["run_freesurfer"]["options"],
            results=paths.RESULTS,
            stem=lambda wildcards: f"sub-{wildcards.label}_ses-{wildcards.session}",
        ),
    shell:
        LAUNCH


rule freesurfer_block:
    input:
        ancient(paths.INDEX),
        paths.ACCEPTED,
        scans.blocks,
    output:
        paths.BLOCK,
    log:
        "logs/block/{block}.log",
    wildcard_constraints:
        block="|".join(FREESURFER_BLOCKS),
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "freesurfer_block",
            results=paths.RESULTS,
            block=lambda wildcards: wildcards.block,
            path=paths.BLOCK,
        ),
    shell:
        LAUNCH


if settings["run_freesurfer"]["program"]:

    ruleorder: freesurfer_block > sheet_block

else:

    ruleorder: sheet_block > freesurfer_block
