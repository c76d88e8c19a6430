rule regional:
    input:
        ancient(paths.INDEX),
        paths.SCAN.status,
        paths.atlas_files("{atlas}"),
    output:
        paths.SCAN.block("gm_{atlas}"),
    log:
        "logs/regional/sub-{label}_ses-{session}_{atlas}.log",
    group:
        needs.group
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs.in_group(mem_mb=1000, runtime=2),
    params:
        **step(
            "regional",
            atlas=lambda wildcards: wildcards.atlas,
            prefix=paths.SCAN.prefix,
            atlases=paths.ATLASES,
            depends=rules.t1.params.recipe,
        ),
    shell:
        LAUNCH


rule texture:
    input:
        ancient(paths.INDEX),
        paths.SCAN.status,
    output:
        paths.SCAN.block("texture"),
    log:
        "logs/texture/sub-{label}_ses-{session}.log",
    group:
        needs.group
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs.in_group(mem_mb=500, runtime=2),
    params:
        **step(
            "texture",
            prefix=paths.SCAN.prefix,
            texture={key: value for key, value in settings["texture"].items() if key != "engine"},
            depends=rules.t1.params.recipe,
        ),
    shell:
        LAUNCH


rule scan_block:
    input:
        ancient(paths.INDEX),
        scans.accepted,
        scans.blocks,
    output:
        paths.BLOCK,
    log:
        "logs/block/{block}.log",
    wildcard_constraints:
        block="radiomics|texture|(gm|pet)_[a-z0-9]+",
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "scan_block",
            results=paths.RESULTS,
            accepted=scans.accepted,
            block=lambda wildcards: study.plan.per_scan(wildcards.block),
            path=paths.BLOCK,
        ),
    shell:
        LAUNCH


rule sheet_block:
    input:
        ancient(paths.INDEX),
    output:
        paths.BLOCK,
    log:
        "logs/block/{block}.log",
    wildcard_constraints:
        block="|".join([*settings["cohort"]["blocks"], *TABLE_BLOCKS]),
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=1000, runtime=10),
    params:
        **step(
            "sheet_block",
            index=paths.INDEX,
            block=lambda wildcards: wildcards.block,
            output=paths.BLOCK,
            depends=lambda wildcards: [
                source.people(wildcards),
                study.plan.index.blocks[wildcards.block],
            ],
        ),
    shell:
        LAUNCH


rule snp_block:
    input:
        ancient(paths.INDEX),
    output:
        paths.FEATURES / "snp.tsv",
        paths.SNPS,
    log:
        "logs/block/snp.log",
    conda:
        "../envs/tables.yaml"
    resources:
        **needs(mem_mb=2000, runtime=600),
    params:
        **step(
            "snp_block",
            files=source.genotype_files,
            people=source.genotyped_people,
            build=settings["cohort"]["genome_build"],
            block=paths.FEATURES / "snp.tsv",
            listing=paths.SNPS,
        ),
    shell:
        LAUNCH


# A cohort without scans or genotypes may bring its own `texture`, `gm_*`, `pet_*` or `snp` block.
ruleorder: sheet_block > scan_block
ruleorder: sheet_block > snp_block


rule vbm:
    input:
        ancient(paths.INDEX),
        paths.ACCEPTED,
        scans.t1_statuses,
    output:
        paths.VBM,
    log:
        "logs/vbm.log",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=2000, runtime=120),
    params:
        **step(
            "vbm",
            results=paths.RESULTS,
            accepted=paths.ACCEPTED,
            template_gm=paths.TEMPLATE / "gm_1.5mm.nii.gz",
            smoothing_mm=settings["xiao2017"]["vbm"]["smoothing_mm"],
            output=paths.VBM,
            depends=scans.t1_recipes(rules.t1.params.recipe),
        ),
    shell:
        LAUNCH
