from alzflow.workflow import comparison
from alzflow.workflow.comparison_inputs import AuditInputs, CompareInputs

compared = CompareInputs(study)
audited = AuditInputs(study)

# These exist only where the method is a paper.
PAPER_CODE = ["alzflow.papers.{method}.entry", "alzflow.papers.{method}.analysis"]


wildcard_constraints:
    method="[a-z][a-z0-9_]*",
    share="[0-9]+",


rule compare_people:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda wildcards: list(compared.all_blocks(wildcards).values()),
    output:
        comparison.PEOPLE,
        comparison.ROSTER,
    log:
        "logs/compare/people_{task}.log",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=2000, runtime=10),
    params:
        **step(
            "compare_people",
            classes=compared.classes,
            methods=compared.entrants,
            listed=bool(settings["compare"]["methods"]),
            conversion_months=settings["compare"]["conversion_months"],
            evaluation=settings["evaluation"],
            seed=settings["seed"],
            visits=paths.VISITS,
            blocks=compared.all_blocks,
            people=comparison.PEOPLE,
            roster=comparison.ROSTER,
        ),
    shell:
        LAUNCH


rule compare_fit:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        comparison.PEOPLE,
        lambda wildcards: list(compared.blocks(wildcards).values()),
    output:
        comparison.FIT,
    log:
        "logs/compare/fit_{task}_{method}.log",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=4000, runtime=720),
    params:
        **step(
            "compare_fit",
            loads=PAPER_CODE,
            depends=compared.own_file,
            methods=compared.methods,
            evaluation=settings["evaluation"],
            seed=settings["seed"],
            people=comparison.PEOPLE,
            visits=paths.VISITS,
            blocks=compared.blocks,
            output=comparison.FIT,
        ),
    shell:
        LAUNCH


rule compare_summarise:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda _: [
            path
            for task in compared.files(_)
            for path in (task["people"], task["roster"], *task["fits"])
        ],
    output:
        comparison.summaries("compare"),
    log:
        "logs/compare/summarise.log",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=2000, runtime=60),
    params:
        **step(
            "compare_summarise",
            tasks=compared.files,
            visits=paths.VISITS,
            folder=comparison.COMPARE,
            simulated=study.simulated,
        ),
    shell:
        LAUNCH


rule audit_fit:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda wildcards: list(audited.blocks(wildcards).values()),
    output:
        comparison.PART,
    log:
        "logs/audit/fit_{method}_{share}.log",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=4000, runtime=720),
    params:
        **step(
            "audit_fit",
            loads=PAPER_CODE,
            depends=compared.own_file,
            method=audited.method,
            classes=audited.classes,
            permutations=audited.permutations,
            evaluation=settings["evaluation"],
            seed=settings["seed"],
            visits=paths.VISITS,
            blocks=audited.blocks,
            output=comparison.PART,
        ),
    shell:
        LAUNCH


rule audit_summarise:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda _: list(audited.tables(_).values()),
        lambda _: [path for parts in audited.parts(_) for path in parts],
    output:
        comparison.summaries("audit"),
    log:
        "logs/audit/summarise.log",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=2000, runtime=30),
    params:
        **step(
            "audit_summarise",
            runs=audited.parts,
            tasks=audited.tasks,
            conversion_months=settings["compare"]["conversion_months"],
            confounds=settings["evaluation"]["confounds"],
            seed=settings["seed"],
            visits=paths.VISITS,
            blocks=audited.tables,
            folder=comparison.AUDIT,
            simulated=study.simulated,
        ),
    shell:
        LAUNCH


rule comparison_draw:
    input:
        ancient(paths.INDEX),
        lambda wildcards: comparison.summaries(wildcards.analysis),
    output:
        paths.RESULTS / "{analysis}" / paths.DRAWN.name,
        report(
            directory(paths.RESULTS / "{analysis}" / paths.TABLES.name),
            **exhibits("tsv", "{analysis}"),
        ),
        report(
            directory(paths.RESULTS / "{analysis}" / paths.FIGURES.name),
            **exhibits("png", "{analysis}"),
        ),
    log:
        "logs/{analysis}/draw.log",
    wildcard_constraints:
        analysis="compare|audit",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "comparison_draw",
            name=lambda wildcards: wildcards.analysis,
            folder=paths.RESULTS / "{analysis}",
            simulated=study.simulated,
        ),
    shell:
        LAUNCH


rule compare:
    """Every method that the cohort supports, and the baselines, on the same people and folds."""
    input:
        study.target("compare"),
        behind.of_target("compare"),


rule audit:
    """What each method scores on permuted labels, and what in the cohort could mislead it."""
    input:
        study.target("audit"),
        behind.of_target("audit"),
