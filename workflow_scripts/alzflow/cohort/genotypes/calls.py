"""What the readers of PLINK sets and of VCF files have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from alzflow.cohort.genotypes.genome import Variant

NO_CALL = -127


@dataclass(frozen=True)
class Calls:
    """The variants within `genome.windows`, and each sample's count of their first allele."""

    variants: list[Variant]
    # samples x variants, NO_CALL where missing
    counts: NDArray[np.int8]
    # As far as the file's header shows it.
    build: str | None = None


class GenotypeFile(Protocol):
    path: Path
    samples: list[str]
    # Whether `read` takes seconds at most.
    quick: bool

    def read(self, samples: Sequence[int]) -> Calls: ...


def snp_name(written: str) -> str:
    """Chips wrap an rs number in their own marks, as in GSA-rs7412."""
    match = re.search(r"(?i)(?<![a-z])rs[0-9]+", written)
    return match[0].lower() if match else written
