rule fit:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda wildcards: list(study.paper_blocks(wildcards).values()),
    output:
        paths.FIT,
    log:
        "logs/{paper}/fit_{task}_{protocol}.log",
    conda:
        "../envs/papers.yaml"
    resources:
        mem_mb=2000,
        runtime=240,
    params:
        **step(
            "fit",
            loads=["alzflow.papers.{paper}.entry", "alzflow.papers.{paper}.analysis"],
            paper=lambda wildcards: wildcards.paper,
            classes=study.classes,
            protocol=lambda wildcards: wildcards.protocol,
            settings=lambda wildcards: settings[wildcards.paper],
            evaluation=settings["evaluation"],
            seed=settings["seed"],
            visits=paths.VISITS,
            blocks=study.paper_blocks,
            output=paths.FIT,
        ),
    shell:
        LAUNCH


rule summarise:
    input:
        ancient(paths.INDEX),
        study.fits,
    output:
        paths.SUMMARIES,
    log:
        "logs/{paper}/summarise.log",
    conda:
        "../envs/papers.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **step("summarise", fits=study.fits, folder=paths.PAPER, simulated=study.simulated),
    shell:
        LAUNCH


rule draw:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        paths.SUMMARIES,
        study.fits,
        study.drawing_aids,
    output:
        paths.DRAWN,
        directory(paths.TABLES),
        directory(paths.FIGURES),
    log:
        "logs/{paper}/draw.log",
    conda:
        "../envs/papers.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **step(
            "draw",
            loads=["alzflow.papers.{paper}.entry", "alzflow.papers.{paper}.outputs"],
            paper=lambda wildcards: wildcards.paper,
            fits=study.fits,
            folder=paths.PAPER,
            printed=study.printed,
            visits=paths.VISITS,
            cognitive=study.cognitive,
            resources=paths.RESOURCES,
            simulated=study.simulated,
        ),
    shell:
        LAUNCH


rule report_page:
    input:
        ancient(paths.INDEX),
        paths.FLOW,
        study.reported_results,
    output:
        paths.REPORT,
    log:
        "logs/report.log",
    conda:
        "../envs/tables.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step(
            "report",
            results=paths.RESULTS,
            papers=study.reported_papers,
            simulated=study.simulated,
        ),
    shell:
        LAUNCH
