"""Our template, ICBM152 2009a symmetric, and what it expects at each place."""

from dataclasses import dataclass, fields
from pathlib import Path

from alzflow.imaging.reference import Reference
from alzflow.imaging.volume import Volume

PRIOR_STEPS = 255
# Label numbers of the anatomy atlas.
HIPPOCAMPI = (47, 48)


@dataclass(frozen=True)
class Priors:
    """Maps from 0 to PRIOR_STEPS."""

    gm: Volume
    wm: Volume
    ventricles: Volume
    # Where a middling intensity can be grey matter, not a lesion or a ventricle's edge.
    grey_possible: Volume
    # Grey matter that is nearly as bright as white.
    bright_nuclei: Volume


@dataclass(frozen=True)
class Template:
    reference: Reference
    priors: Priors
    anatomy: Volume
    # The grey-matter probability on the grid of the modulated maps.
    vbm_gm: Volume

    @classmethod
    def load(cls, folder: Path) -> "Template":
        def read(name: str) -> Volume:
            return Volume.load(folder / f"{name}.nii.gz")

        return cls(
            Reference(read("t1_1mm"), read("closeness_1mm")),
            Priors(*(read(f"prior-{field.name}_1mm") for field in fields(Priors))),
            read("anatomy_1mm"),
            read("gm_1.5mm"),
        )

    def save(self, folder: Path) -> None:
        volumes = {
            "t1_1mm": self.reference.t1,
            "closeness_1mm": self.reference.closeness,
            "anatomy_1mm": self.anatomy,
            "gm_1.5mm": self.vbm_gm,
            **{f"prior-{name}_1mm": prior for name, prior in vars(self.priors).items()},
        }
        for name, volume in volumes.items():
            volume.save(folder / f"{name}.nii.gz")
