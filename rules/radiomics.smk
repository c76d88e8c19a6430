from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.workflow import radiomics


# Apart from the next rule, whose Python is too old for our imaging code.
rule radiomics_regions:
    input:
        ancient(paths.INDEX),
        paths.SCAN.status,
        paths.SCAN.block(f"gm_{ANATOMY}"),
    output:
        paths.RADIOMICS_REGIONS,
    log:
        "logs/radiomics_regions/sub-{label}_ses-{session}.log",
    group:
        needs.group
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs.in_group(mem_mb=1000, runtime=2),
    params:
        **step(
            "radiomics_regions",
            prefix=paths.SCAN.prefix,
            labels=paths.RADIOMICS_LABELS,
            output=paths.RADIOMICS_REGIONS,
            depends=radiomics.of_anatomy(rules.regional.params.recipe),
        ),
    shell:
        LAUNCH


rule radiomics:
    input:
        ancient(paths.INDEX),
        paths.RADIOMICS_REGIONS,
        radiomics.needs_conda("radiomics", step.in_conda),
    output:
        paths.SCAN.block("radiomics"),
    log:
        "logs/radiomics/sub-{label}_ses-{session}.log",
    group:
        needs.group
    conda:
        "../envs/radiomics.yaml"
    resources:
        **needs.in_group(mem_mb=1000, runtime=5),
    params:
        **step(
            "radiomics",
            brain=paths.SCAN.affine_t1,
            labels=paths.RADIOMICS_LABELS,
            description=paths.RADIOMICS_REGIONS,
            output=paths.SCAN.block("radiomics"),
            depends=rules.radiomics_regions.params.recipe,
        ),
    shell:
        LAUNCH


rule radiomics_texture:
    input:
        ancient(paths.INDEX),
        paths.SCAN.block("texture"),
        radiomics.needs_conda("texture_pyradiomics", step.in_conda),
    output:
        paths.SCAN.block("texture_pyradiomics"),
    log:
        "logs/radiomics_texture/sub-{label}_ses-{session}.log",
    group:
        needs.group
    conda:
        "../envs/radiomics.yaml"
    resources:
        **needs.in_group(mem_mb=1000, runtime=5),
    params:
        **step(
            "radiomics_texture",
            brain=paths.SCAN.affine_t1,
            built_in=paths.SCAN.block("texture"),
            texture=settings["texture"],
            output=paths.SCAN.block("texture_pyradiomics"),
            depends=rules.texture.params.recipe,
        ),
    shell:
        LAUNCH
