rule template:
    output:
        paths.TEMPLATE_DONE,
        paths.DESCRIPTION,
    log:
        "logs/template.log",
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs(mem_mb=2000, runtime=30),
    params:
        **step("template", folder=paths.TEMPLATE, description=paths.DESCRIPTION),
    shell:
        LAUNCH


# It goes ahead of the scans, so that a faulty atlas is reported at the start of a long run.
rule atlas:
    input:
        paths.TEMPLATE_DONE,
    output:
        paths.atlas_files("{atlas}"),
    log:
        "logs/atlas/{atlas}.log",
    priority: 1
    localrule: True
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs(mem_mb=2000, runtime=30),
    params:
        **step(
            "atlas",
            name=lambda wildcards: wildcards.atlas,
            custom=lambda wildcards: custom_atlas(settings, wildcards.atlas),
            # Its files are checked against their published checksums.
            atlas_dir=Untracked(settings["atlas_dir"] and Path(settings["atlas_dir"])),
            template=paths.TEMPLATE,
            folder=paths.ATLASES,
            depends=rules.template.params.recipe,
        ),
    shell:
        LAUNCH


# Only the status is declared, since a scan that cannot be read has no maps.
rule t1:
    input:
        ancient(paths.INDEX),
        paths.TEMPLATE_DONE,
    output:
        paths.SCAN.status,
    log:
        "logs/t1/sub-{label}_ses-{session}.log",
    group:
        needs.group
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs.in_group(mem_mb=1500, runtime=10),
    params:
        **step(
            "t1",
            candidates=scans.candidates("t1"),
            template=paths.TEMPLATE,
            imaging=settings["imaging"],
            prefix=paths.SCAN.prefix,
            depends=rules.template.params.recipe,
        ),
    shell:
        LAUNCH
