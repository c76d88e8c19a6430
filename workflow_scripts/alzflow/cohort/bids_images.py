"""A BIDS session's T1w and FDG-PET images, best first."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

_FDG = re.compile(r"(?i)fdg|fl[uo]+r?o?-?(2-)?deoxy-?(d-)?glucose")


def ranked_t1(anat: Path) -> list[Path]:
    """Magnitude images: unenhanced first, then the plainest name, then the latest run."""
    images = _images(anat, "T1w")
    return _ranked(path for path in images if _entities(path).get("part", "mag") == "mag")


def ranked_fdg(pet: Path, root: Path) -> tuple[list[Path], dict[Path, str]]:
    """Also why each other PET image is of no use."""
    tracers = {path: _tracer(path, root) for path in _images(pet, "pet")}
    others = {
        path: f"its tracer is {tracer}, not FDG"
        if tracer
        else "neither a trc- in its name nor the TracerName of a JSON sidecar says that it is FDG"
        for path, tracer in tracers.items()
        if not _FDG.search(tracer)
    }
    return _ranked(path for path in tracers if path not in others), others


def pet_sidecars(root: Path) -> list[Path]:
    levels = ("", "sub-*/", "sub-*/pet/", "sub-*/ses-*/", "sub-*/ses-*/pet/")
    return sorted(path for level in levels for path in root.glob(f"{level}*pet.json"))


def _images(folder: Path, suffix: str) -> list[Path]:
    return sorted(
        path for ending in (".nii", ".nii.gz") for path in folder.glob(f"sub-*_{suffix}{ending}")
    )


def _entities(path: Path) -> dict[str, str]:
    return dict(re.findall(r"([a-z]+)-([^_]+)_", path.name))


def _ranked(images: Iterable[Path]) -> list[Path]:
    def order(path: Path) -> tuple[bool, bool, int, int, str]:
        entities = _entities(path)
        uncorrected = entities.get("rec", "").startswith("nac")  # a PET, for attenuation
        variant = sum(key in entities for key in ("task", "acq", "rec", "echo", "chunk"))
        # A run is usually repeated because the one before it went wrong.
        run = int(entities["run"]) if entities.get("run", "").isdecimal() else 0
        return "ce" in entities, uncorrected, variant, -run, path.name

    return sorted(images, key=order)


def _tracer(image: Path, root: Path) -> str:
    """From the name, or else from the nearest sidecar that applies to the image."""
    entities = _entities(image)
    if "trc" in entities:
        return entities["trc"]
    for folder in image.relative_to(root).parents:
        for sidecar in sorted((root / folder).glob("*pet.json")):
            if _entities(sidecar).items() <= entities.items() and (name := _tracer_in(sidecar)):
                return name
    return ""


def _tracer_in(sidecar: Path) -> str:
    try:
        return str(json.loads(sidecar.read_bytes()).get("TracerName") or "")
    except (OSError, ValueError, AttributeError):  # the image is then recorded as left out
        return ""
