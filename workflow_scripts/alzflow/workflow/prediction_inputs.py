"""The input functions of the rules that save models and apply them."""

from pathlib import Path
from typing import Any

from alzflow.cohort.adni.needs import FREESURFER_BLOCKS
from alzflow.cohort.scope import T1, scans_in
from alzflow.prediction.card import Origins, arrays_file
from alzflow.workflow import comparison, paths, prediction, sources, targets
from alzflow.workflow.invocation import Source
from alzflow.workflow.stopping import without_traceback
from alzflow.workflow.study import Study


class PredictionInputs:
    """With the wildcard `paper`, a method serves that paper's model. Else it serves `predict`."""

    def __init__(self, study: Study) -> None:
        self._study = study

    @without_traceback()
    def models_target(self, _: Any) -> list[Path]:
        self._study.reach("models")
        plan = self._study.plan
        comparison.require_sites(plan)
        models = prediction.models(plan, prediction.papers(plan))
        return [*self._on_the_way("models"), *models, *map(arrays_file, models)]

    @without_traceback()
    def predict_target(self, _: Any) -> list[Path]:
        self._study.reach("predict")
        prediction.require_fit(self._study.plan, self._study.fingerprints)
        return [*self._on_the_way("predict"), *prediction.RESULTS]

    def _on_the_way(self, target: str) -> list[Path]:
        plan = self._study.plan
        blocks = prediction.blocks(plan, {target})
        return [*targets.files(plan, "cohort", []), *targets.block_files(plan, blocks)]

    @without_traceback()
    def blocks(self, wildcards: Any) -> dict[str, Path]:
        if "paper" in wildcards.keys():  # noqa: SIM118, as wildcards are a list of their values
            return self._study.paper_blocks(wildcards)
        names = prediction.blocks(self._study.plan, {"predict"})
        return {name: paths.block_file(name) for name in names}

    def origins(self, wildcards: Any) -> Origins:
        return prediction.origins(
            self._study.plan, self.blocks(wildcards), self._study.fingerprints
        )

    def surfaces(self, wildcards: Any) -> list[Path]:
        """The files that tell the version of the study's own FreeSurfer."""
        plan = self._study.plan
        own = (self.blocks(wildcards).keys() & FREESURFER_BLOCKS) - plan.index.blocks.keys()
        return targets.scan_blocks(plan, min(own)) if own else []

    def scans(self, wildcards: Any) -> dict[str, list[str]]:
        """By participant, the fingerprints of the images that the blocks may be made from."""
        plan, fingerprints = self._study.plan, self._study.fingerprints
        made = self.blocks(wildcards).keys() - plan.index.blocks.keys()
        chains = {T1, *map(targets.subset_of, made)}
        images = [
            (scan.participant, image)
            for chain in sorted(chains)
            for scan in scans_in(plan.index, plan.scope, chain)
            for image in sources.candidates(scan)
        ]
        found: dict[str, list[str]] = {}
        prints = fingerprints.of(image for _, image in images)
        for (name, _), fingerprint in zip(images, prints, strict=True):
            if fingerprint != "unreadable":
                found.setdefault(name, []).append(fingerprint)
        return found

    @without_traceback()
    def models(self, _: Any) -> list[dict[str, Any]]:
        """A model's JSON holds a checksum of its arrays, and so stands for both files."""
        plan = self._study.plan
        listed = zip(plan.settings["predict"]["models"], prediction.cards(plan), strict=True)
        return [
            {"path": Source(Path(path)), "obstacle": prediction.obstacle(plan, card)}
            for path, card in listed
        ]

    def paper_settings(self, _: Any) -> dict[str, Any]:
        """They supply whatever setting came after a model was saved."""
        cards = prediction.cards(self._study.plan)
        return {card.paper: self._study.settings[card.paper] for card in cards}
