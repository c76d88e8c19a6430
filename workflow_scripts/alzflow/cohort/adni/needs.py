"""What to download, by ADNI's names. Light enough for the Snakefile to import."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alzflow.cohort.adni.shelf import Shelf

ESSENTIAL = "DXSUM and PTDEMOG (or ADNIMERGE)"
_T1 = "T1 images (MPRAGE or IR-SPGR) of the screening visit"
_FREESURFER = "UCSFFSX7 (or UCSFFSX, UCSFFSX51 or UCSFFSX6)"
FREESURFER_BLOCKS = ("thickness", "volume")
# The blocks that come straight from tables, and those tables.
TABLE_BLOCKS = {
    "clinical": "PTDEMOG, MEDHIST, VITALS, LABDATA and URMC_LABDATA",
    "cognitive": "MMSE, CDR, ADAS, ADASSCORES, FAQ and NEUROBAT",
    "csf": "UPENNBIOMK_ROCHE_ELECSYS or UPENNBIOMK_MASTER",
    "apoe": "APOERES",
    **dict.fromkeys(FREESURFER_BLOCKS, _FREESURFER),
}
_OTHER_BLOCKS = {
    **dict.fromkeys(["vbm", "texture", "radiomics", "gm"], _T1),
    "intensity": "T1 images (MPRAGE or IR-SPGR) of every visit of those with MCI",
    "pet": "FDG-PET images (Co-registered, Averaged) of the baseline, with their T1s",
    "snp": "a GWAS release in PLINK format",
}
# What is lost when the download has none of the tables.
_LOSSES = {
    ("DXSUM",): "diagnoses after ADNI3",
    ("PTDEMOG", "ADNIMERGE"): "age, sex and education",
    ("ARM", "ADNIMERGE"): "the groups SMC, EMCI and LMCI",
    ("APOERES",): "the two APOE alleles",
}


def source_of(block: str) -> str | None:
    """What a block is made from, or None if it is not one that ADNI can give."""
    return (TABLE_BLOCKS | _OTHER_BLOCKS).get(block.partition("_")[0])


def tables_read(tables: "Shelf") -> str:
    return f"Tables: {', '.join(sorted(file.name for file in tables.found.values()))}."


def tables_lacking(tables: "Shelf") -> Iterator[str]:
    for names, loss in _LOSSES.items():
        if tables.found.keys().isdisjoint(names):
            yield f"For {loss}, download {' or '.join(names)}."
