from alzflow.workflow.provenance import PARTS, RECORD, Provenance

behind = Provenance(workflow, study, source)


rule provenance:
    input:
        ancient(paths.INDEX),
        behind.results,
    output:
        RECORD,
    log:
        "logs/provenance/{part}.log",
    wildcard_constraints:
        part="|".join(PARTS),
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "provenance",
            output=RECORD,
            settings=behind.settings,
            inputs=behind.inputs,
            records=behind.job_records,
            depends=behind.path_free_settings,
        ),
    shell:
        LAUNCH


rule report_page:
    input:
        ancient(paths.INDEX),
        paths.FLOW,
        paths.LOSSES,
        paths.VISITS,
        study.reported_results,
        behind.of_target("report"),
        lambda wildcards: study.cognitive(wildcards) or [],
    output:
        report(paths.REPORT, category="Overview", labels={"name": "report"}),
        report(directory(paths.RESULTS / "overview" / "tables"), **exhibits("tsv", "Overview")),
        report(directory(paths.RESULTS / "overview" / "figures"), **exhibits("png", "Overview")),
    log:
        "logs/report.log",
    localrule: True
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=2000, runtime=10),
    params:
        **step(
            "report",
            results=paths.RESULTS,
            analyses=study.reported_papers,
            cognitive=study.cognitive,
            simulated=study.simulated,
        ),
    shell:
        LAUNCH
