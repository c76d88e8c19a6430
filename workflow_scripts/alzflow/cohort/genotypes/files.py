"""Which files hold genotypes."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

PLINK_PARTS = (".bed", ".bim", ".fam")
_VCF = (".vcf", ".vcf.gz", ".vcf.bgz", ".bcf")


def genotype_files(files: Iterable[Path], study: Path) -> list[str]:
    """Each VCF, and each PLINK set by its .bed, as paths from the study folder."""
    files = list(files)
    # A .bed alone may be a list of genomic intervals, but a .bim or .fam is always PLINK's.
    found = {file.with_suffix(".bed") for file in files if file.suffix in PLINK_PARTS[1:]}
    found |= {file for file in files if file.suffix == ".bed" and _starts_as_plink(file)}
    found |= {file for file in files if file.name.lower().endswith(_VCF)}
    return sorted(str(f.relative_to(study) if f.is_relative_to(study) else f) for f in found)


def named_in(settings: Mapping[str, Any], study: Path) -> dict[str, list[str]]:
    """The files that each entry of `genotypes` stands for: a file, a PLINK prefix or a folder."""
    named = {}
    for name in settings.get("genotypes") or ():
        path = study / name
        files: Iterable[Path] = [path, *(Path(f"{path}{part}") for part in PLINK_PARTS)]
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            files = path.rglob("[!.]*")
        named[name] = genotype_files(filter(os.path.isfile, files), study)
    return named


def parts(path: Path) -> list[Path]:
    return [path.with_suffix(part) for part in PLINK_PARTS] if path.suffix == ".bed" else [path]


def _starts_as_plink(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return stream.read(2) == b"\x6c\x1b"
    except OSError:
        return True  # its reader says what is wrong
