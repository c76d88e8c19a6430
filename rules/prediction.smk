from alzflow.prediction.card import arrays_file
from alzflow.workflow import prediction
from alzflow.workflow.prediction_inputs import PredictionInputs

predicting = PredictionInputs(study)


rule model:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda wildcards: list(predicting.blocks(wildcards).values()),
        predicting.surfaces,
    output:
        prediction.MODEL,
        arrays_file(prediction.MODEL),
    log:
        "logs/models/{paper}_{task}.log",
    conda:
        "../envs/papers.yaml"
    threads: study.fit_threads
    resources:
        **needs(mem_mb=study.fit_memory, runtime=240),
    params:
        **step(
            "model",
            loads=["alzflow.papers.{paper}.entry", "alzflow.papers.{paper}.analysis"],
            paper=lambda wildcards: wildcards.paper,
            classes=study.classes,
            settings=lambda wildcards: settings[wildcards.paper],
            evaluation=settings["evaluation"],
            seed=settings["seed"],
            output=prediction.MODEL,
            visits=paths.VISITS,
            blocks=predicting.blocks,
            origins=predicting.origins,
            surfaces=predicting.surfaces,
            scans=predicting.scans,
            adni=bool(settings["cohort"]["adni"]),
            simulated=study.simulated,
        ),
    shell:
        LAUNCH


rule apply_models:
    input:
        ancient(paths.INDEX),
        paths.VISITS,
        lambda wildcards: list(predicting.blocks(wildcards).values()),
        predicting.surfaces,
    output:
        prediction.RESULTS,
    log:
        "logs/predict/apply.log",
    conda:
        "../envs/papers.yaml"
    resources:
        **needs(mem_mb=2000, runtime=60),
    params:
        **step(
            "apply_models",
            loads=[f"alzflow.papers.{paper}.entry" for paper in PAPERS],
            models=predicting.models,
            settings=predicting.paper_settings,
            prevalence=settings["predict"]["prevalence"],
            unrelated_identifiers=settings["predict"]["unrelated_identifiers"],
            any_release=settings["predict"]["any_release"],
            folder=prediction.FOLDER,
            visits=paths.VISITS,
            blocks=predicting.blocks,
            origins=predicting.origins,
            surfaces=predicting.surfaces,
            scans=predicting.scans,
            adni=bool(settings["cohort"]["adni"]),
            simulated=study.simulated,
        ),
    shell:
        LAUNCH


rule models:
    """Each paper's nested headline model, fitted to a task's whole sample and saved."""
    input:
        predicting.models_target,
        behind.of_target("models"),


rule predict:
    """The saved models of `predict.models`, applied to this study's participants."""
    input:
        predicting.predict_target,
        behind.of_target("predict"),
