"""A methods section and its references, from the settings and versions that ran."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from alzflow.imaging.pet.levels import COMMON_FWHM_MM
from alzflow.report.references import REFERENCES

_SOURCES = {"adni": "an ADNI download", "bids": "a BIDS folder", "sheet": "a sheet"}
_ENGINES = {"greedy": "greedy", "syn": "ANTs' SyN"}


@dataclass
class Methods:
    """`software` is from each provenance.json. `chapters` are each outputs.json, by name."""

    settings: Mapping[str, Any]
    software: Sequence[Mapping[str, Mapping[str, Sequence[str]]]]
    chapters: Mapping[str, Mapping[str, Any]]
    simulated: bool
    references: list[str] = field(default_factory=list)

    def paragraphs(self) -> list[str]:
        """Fills `references`, which are numbered in the order of their first mention."""
        parts = (self._data(), self._evaluation(), self._papers(), self._comparison())
        return list(filter(None, map(" ".join, parts)))

    def versions(self) -> dict[str, str]:
        used: dict[str, set[str]] = {}
        for libraries in (each for by_step in self.software for each in by_step.values()):
            for name, versions in libraries.items():
                used.setdefault(name, set()).update(versions)
        return {name: " and ".join(sorted(used[name])) for name in sorted(used)}

    def _cite(self, source: str) -> str:
        reference = REFERENCES.get(source, source)
        if reference not in self.references:
            self.references.append(reference)
        return f"[{self.references.index(reference) + 1}]"

    def _release(self, name: str) -> str:
        return f"{name} {self.versions().get(name, '')}".strip()

    def _data(self) -> Iterator[str]:
        settings = self.settings
        source = next((text for key, text in _SOURCES.items() if settings["cohort"][key]), "files")
        source = "a simulation of an ADNI download" if self.simulated else source
        yield (
            f"Data were read from {source} and analysed with {self._release('alzflow')}, a "
            f"Snakemake workflow {self._cite('snakemake')}."
        )
        if any("t1" in by_step for by_step in self.software):
            engine = settings["imaging"]["engine"]
            yield (
                f"T1 scans were corrected for bias with N4 {self._cite('n4')}, registered to the "
                f"ICBM152 2009a template {self._cite('template')} with {_ENGINES[engine]} "
                f"{self._cite(engine)} at {settings['imaging']['resolution_mm']:g} mm, and "
                "segmented into grey matter, white matter and fluid, guided by the "
                f"Neuromorphometrics atlas {self._cite('neuromorphometrics')}. Each scan was "
                "checked against fixed cut-offs of quality."
            )
            if overruled := sum(map(len, settings["qc"].values())):
                yield f"The settings overruled that verdict for {overruled} of them."
        blocks = {block for about in self.chapters.values() for block in about.get("blocks", [])}
        if any(block.startswith("pet_") for block in blocks):
            yield (
                "FDG-PET frames were aligned and averaged, registered rigidly to the same visit's "
                f"T1, brought to a resolution of {COMMON_FWHM_MM:g} mm and scaled to the "
                f"{settings['pet']['reference']}."
            )
        kinds = (block.partition("_") for block in sorted(blocks))
        for atlas in dict.fromkeys(name for kind, _, name in kinds if kind in ("gm", "pet")):
            cited = f" {self._cite(atlas)}" if atlas in REFERENCES else ""
            yield f"Regional measures were taken in the {atlas} atlas{cited}."
        if "intensity" in blocks:
            yield (
                "For voxel intensities, each follow-up scan was aligned rigidly to its baseline "
                "and, with it, affinely to the template at "
                f"{settings['longitudinal']['voxel_mm']:g} mm. Intensities were put on the "
                "scale of the template's histogram."
            )

    def _evaluation(self) -> Iterator[str]:
        if not self.chapters:
            return
        evaluation = self.settings["evaluation"]
        split = "held out whole sites" if evaluation.get("hold_out_sites") else "was stratified"
        yield (
            f"Classifiers were built with {self._release('scikit-learn')} "
            f"{self._cite('scikit-learn')}. Nested cross-validation split by participant and "
            f"{split} (seed {self.settings['seed']}). Imputation, scaling, feature selection and "
            "tuning were all learned within the training folds, with classes weighted equally."
        )
        if evaluation.get("combat"):
            yield (
                f"Sites were harmonised with ComBat {self._cite('combat')}, fitted within the "
                "training folds and without the diagnosis."
            )
        if factors := " or ".join(name.replace("_", " ") for name in evaluation["confounds"]):
            yield f"Any {factors} in which a task lacked one of its classes was left out of it."
        yield (
            "Scores are means over the folds, and their 95% intervals allow for the overlap of the "
            f"training sets {self._cite('intervals')}."
        )

    def _papers(self) -> Iterator[str]:
        papers = {name: about for name, about in self.chapters.items() if about.get("design")}
        for name, about in papers.items():
            yield (
                f"{name} {self._cite(about['citation'])} ran on {', '.join(about['blocks'])}, in "
                f"{about['design']}."
            )
        if papers:
            yield "Each also ran under our reading of its paper's own protocol."

    def _comparison(self) -> Iterator[str]:
        if "compare" in self.chapters:
            yield (
                "Methods were compared on the same participants and folds, from baseline data "
                f"alone, by corrected paired t-tests {self._cite('intervals')} with Holm's "
                "adjustment."
            )
        if "audit" in self.chapters:
            yield (
                "To measure leakage, the headline models were rerun under both protocols on "
                f"{self.settings['audit']['permutations']} permutations of the labels."
            )
