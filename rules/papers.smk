from alzflow.workflow.shares import SHARE, Shares

shares = Shares(workflow, study)
FITTING = dict(
    loads=["alzflow.papers.{paper}.entry", "alzflow.papers.{paper}.analysis"],
    paper=lambda wildcards: wildcards.paper,
    classes=study.classes,
    protocol=lambda wildcards: wildcards.protocol,
    settings=lambda wildcards: settings[wildcards.paper],
    evaluation=settings["evaluation"],
    seed=settings["seed"],
    visits=paths.VISITS,
    blocks=study.paper_blocks,
)


rule fit_share:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda wildcards: list(study.paper_blocks(wildcards).values()),
    output:
        temp(SHARE),
    log:
        "logs/{paper}/fit_{task}_{protocol}_{share}.log",
    wildcard_constraints:
        share="[0-9]+-of-[0-9]+",
    conda:
        "../envs/papers.yaml"
    threads: study.fit_threads
    resources:
        **needs(mem_mb=study.fit_memory, runtime=240),
    params:
        **step("fit", **FITTING, share=lambda wildcards: wildcards.share, output=SHARE),
    shell:
        LAUNCH


rule fit:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda wildcards: list(study.paper_blocks(wildcards).values()),
        shares.files,
    output:
        paths.FIT,
    log:
        "logs/{paper}/fit_{task}_{protocol}.log",
    conda:
        "../envs/papers.yaml"
    threads: shares.threads
    resources:
        **needs(mem_mb=study.fit_memory, runtime=240),
    params:
        **step("fit", **FITTING, shares=shares.argument, output=paths.FIT),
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
        **needs(mem_mb=2000, runtime=10),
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
        report(directory(paths.TABLES), **exhibits("tsv", "{paper}")),
        report(directory(paths.FIGURES), **exhibits("png", "{paper}")),
    log:
        "logs/{paper}/draw.log",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=2000, runtime=30),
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
            clinical=study.clinical,
            resources=paths.RESOURCES,
            simulated=study.simulated,
        ),
    shell:
        LAUNCH
