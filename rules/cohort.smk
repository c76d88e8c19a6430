# Rules that take `ancient(paths.INDEX)` depend, through their params, on just the part of the
# index that they use. So an edit to the sheet reruns only what it touches.


rule simulate:
    output:
        directory(OWN_DOWNLOAD),
    log:
        "logs/simulate.log",
    conda:
        "../envs/imaging.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("simulate", folder=OWN_DOWNLOAD),
    shell:
        LAUNCH


checkpoint index:
    input:
        study.own_download,
    output:
        paths.INDEX,
    log:
        "logs/index.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        **step("index", cohort=settings["cohort"], output=paths.INDEX, depends=study.listing),
    shell:
        LAUNCH


rule qc_page:
    input:
        paths.INDEX,
        study.statuses,
    output:
        paths.QC_PAGE,
    log:
        "logs/qc_page.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("qc_page", index=paths.INDEX, results=paths.RESULTS, qc=settings["qc"]),
    shell:
        LAUNCH


rule accept:
    input:
        ancient(paths.INDEX),
        study.statuses,
        # If too many scans fail, this rule stops and sends the user to that page.
        lambda wildcards: ancient(study.qc_page(wildcards)),
    output:
        paths.VISITS,
        paths.OUTCOMES,
        paths.ACCEPTED,
    log:
        "logs/accept.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step(
            "accept",
            index=paths.INDEX,
            results=paths.RESULTS,
            qc=settings["qc"],
            depends=study.people,
        ),
    shell:
        LAUNCH


rule views:
    input:
        paths.INDEX,
        paths.ACCEPTED,
        study.statuses,
    output:
        paths.FLOW,
        paths.COHORT / "scans.tsv",
        paths.COHORT / "exclusions.tsv",
    log:
        "logs/views.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("views", index=paths.INDEX, results=paths.RESULTS, qc=settings["qc"]),
    shell:
        LAUNCH
