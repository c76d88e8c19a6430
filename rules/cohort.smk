# Rules that take `ancient(paths.INDEX)` depend, through their params, on just the part of the
# index that they use. So an edit to the sheet reruns only what it touches. No other input may
# be ancient: Snakemake does not check a job for changes while one of its inputs is due to be remade.


rule simulate:
    output:
        directory(OWN_DOWNLOAD),
    log:
        "logs/simulate.log",
    localrule: True
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step("simulate", folder=OWN_DOWNLOAD),
    shell:
        LAUNCH


checkpoint index:
    input:
        source.own_download,
        study.attune,
    output:
        paths.INDEX,
    log:
        "logs/index.log",
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=1000, runtime=30),
    params:
        **step(
            "index",
            cohort=settings["cohort"],
            runs_freesurfer=bool(settings["run_freesurfer"]["program"]),
            output=paths.INDEX,
            depends=source.listing,
        ),
    shell:
        LAUNCH


# It goes ahead of `accept`, which stops and points to this page if too many scans fail.
rule qc_page:
    input:
        paths.INDEX,
        scans.shown_statuses,
    output:
        paths.QC_PAGE,
    log:
        "logs/qc_page.log",
    priority: 1
    localrule: True
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "qc_page",
            index=paths.INDEX,
            results=paths.RESULTS,
            qc=settings["qc"],
            scope=scans.shown_scope,
        ),
    shell:
        LAUNCH


rule accept:
    input:
        ancient(paths.INDEX),
        scans.t1_statuses,
    output:
        paths.VISITS,
        paths.OUTCOMES,
        paths.ACCEPTED,
    log:
        "logs/accept.log",
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "accept",
            index=paths.INDEX,
            results=paths.RESULTS,
            qc=settings["qc"],
            scope=scans.t1_scope,
            depends=source.people,
        ),
    shell:
        LAUNCH


# Apart from `accept`, so that a paper that uses no PET or follow-up scan never waits for one.
rule accept_further:
    input:
        ancient(paths.INDEX),
        scans.subset_statuses,
    output:
        paths.ACCEPTED_SUBSET,
    log:
        "logs/accept_{subset}.log",
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "accept_further",
            index=paths.INDEX,
            results=paths.RESULTS,
            qc=settings["qc"],
            scope=scans.subset_scope,
            output=paths.ACCEPTED_SUBSET,
        ),
    shell:
        LAUNCH


rule views:
    input:
        paths.INDEX,
        paths.ACCEPTED,
        scans.shown_statuses,
    output:
        paths.FLOW,
        paths.LOSSES,
        paths.SCANS,
        paths.EXCLUSIONS,
    log:
        "logs/views.log",
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "views",
            index=paths.INDEX,
            results=paths.RESULTS,
            qc=settings["qc"],
            scope=scans.shown_scope,
        ),
    shell:
        LAUNCH
