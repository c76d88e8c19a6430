rule longitudinal_grid:
    input:
        paths.TEMPLATE_DONE,
    output:
        paths.GRID.description,
        paths.GRID.mask,
    log:
        "logs/longitudinal_grid.log",
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs(mem_mb=1500, runtime=10),
    params:
        **step(
            "longitudinal_grid",
            template=paths.TEMPLATE,
            voxel_mm=settings["longitudinal"]["voxel_mm"],
            folder=paths.GRID.folder,
            depends=rules.template.params.recipe,
        ),
    shell:
        LAUNCH


rule baseline_volume:
    input:
        ancient(paths.INDEX),
        paths.SCAN.status,
        paths.GRID.description,
    output:
        paths.VOLUME.status,
    log:
        "logs/longitudinal/sub-{label}_ses-{session}.log",
    wildcard_constraints:
        session="M000",
    group:
        needs.group
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs.in_group(mem_mb=1500, runtime=3),
    params:
        **step(
            "baseline_volume",
            candidates=scans.candidates("t1"),
            grid=paths.GRID.folder,
            prefix=paths.SCAN.prefix,
            depends=all_of(rules.t1.params.recipe, rules.longitudinal_grid.params.recipe),
        ),
    shell:
        LAUNCH


rule follow_up:
    input:
        ancient(paths.INDEX),
        paths.BASELINE_VOLUME.status,
    output:
        paths.VOLUME.status,
    log:
        "logs/longitudinal/sub-{label}_ses-{session}.log",
    wildcard_constraints:
        session="M(?!000)[0-9]+",
    group:
        needs.group
    conda:
        "../envs/imaging.yaml"
    resources:
        **needs.in_group(mem_mb=1500, runtime=3),
    params:
        **step(
            "follow_up",
            candidates=scans.candidates("longitudinal"),
            baseline=paths.BASELINE_VOLUME.prefix,
            grid=paths.GRID.folder,
            seed=settings["imaging"]["seed"],
            prefix=paths.SCAN.prefix,
            depends=at_baseline(rules.baseline_volume.params.recipe),
        ),
    shell:
        LAUNCH


# `intensity_baseline` is a file of its own, so that asking for it refits no paper.
rule intensity:
    input:
        ancient(paths.INDEX),
        scans.accepted,
        scans.volume_statuses,
        paths.GRID.mask,
    output:
        paths.FEATURES / "{block}.npy",
    log:
        "logs/block/{block}.log",
    wildcard_constraints:
        block="intensity|intensity_baseline",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=2000, runtime=120),
    params:
        **step(
            "intensity",
            results=paths.RESULTS,
            accepted=scans.accepted,
            mask=paths.GRID.mask,
            output=paths.FEATURES / "{block}.npy",
            depends=scans.volume_recipes(
                rules.baseline_volume.params.recipe, rules.follow_up.params.recipe
            ),
        ),
    shell:
        LAUNCH
