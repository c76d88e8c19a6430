# As with a T1, only the status is declared. The job runs whatever its T1's verdict, so that
# overruling one reruns no scan.
rule pet:
    input:
        ancient(paths.INDEX),
        paths.SCAN.status,
    output:
        paths.PET.status,
    log:
        "logs/pet/sub-{label}_ses-{session}.log",
    group:
        needs.group
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs.in_group(mem_mb=1500, runtime=5),
    params:
        **step(
            "pet",
            candidates=scans.candidates("pet"),
            levels=scans.pet_levels,
            anat=paths.SCAN.prefix,
            template=paths.TEMPLATE,
            pet=settings["pet"],
            prefix=paths.PET.prefix,
            depends=rules.t1.params.recipe,
        ),
    shell:
        LAUNCH


rule pet_regional:
    input:
        ancient(paths.INDEX),
        paths.PET.status,
        paths.SCAN.block("gm_{atlas}"),
    output:
        paths.PET.block("pet_{atlas}"),
    log:
        "logs/pet_regional/sub-{label}_ses-{session}_{atlas}.log",
    group:
        needs.group
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs.in_group(mem_mb=1000, runtime=2),
    params:
        **step(
            "pet_regional",
            atlas=lambda wildcards: wildcards.atlas,
            anat=paths.SCAN.prefix,
            prefix=paths.PET.prefix,
            atlases=paths.ATLASES,
            depends=all_of(rules.pet.params.recipe, rules.regional.params.recipe),
        ),
    shell:
        LAUNCH
