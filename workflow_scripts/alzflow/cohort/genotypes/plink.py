"""A PLINK 1 set: .bed, .bim and .fam."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import open_bed

from alzflow.cohort.genotypes.calls import Calls, snp_name
from alzflow.cohort.genotypes.files import parts
from alzflow.cohort.genotypes.genome import Variant, chromosome_name, windows
from alzflow.errors import InputError

_SNP_MAJOR = b"\x6c\x1b\x01"
_COLUMNS = 6


class PlinkSet:
    quick = True

    def __init__(self, path: Path) -> None:
        self.path = path
        if absent := [part.name for part in parts(path) if not part.is_file()]:
            raise InputError(f"the PLINK set {path.with_suffix('')} lacks {' and '.join(absent)}")
        self.samples = list(_read_columns(path.with_suffix(".fam"), {})[1])

    def read(self, samples: Sequence[int]) -> Calls:
        markers = _read_columns(self.path.with_suffix(".bim"), {3: "int64"})
        self._check_bed(len(markers))
        wanted = np.zeros(len(markers), bool)
        for written, rows in markers.groupby(0).indices.items():
            positions = markers[3].to_numpy()[rows]
            for start, end in windows().get(chromosome_name(str(written)), ()):
                wanted[rows] |= (start <= positions) & (positions <= end)
        variants = [
            Variant(snp_name(name), chromosome_name(where), position, (one.upper(), other.upper()))
            for where, name, _, position, one, other in markers[wanted].itertuples(index=False)
        ]
        # The number of samples and markers is given, so it opens no .bim or .fam itself.
        size = {"iid_count": len(self.samples), "sid_count": len(markers)}
        with open_bed(self.path.absolute(), num_threads=1, **size) as bed:
            counts = bed.read(np.s_[list(samples), np.flatnonzero(wanted)], dtype="int8")
        return Calls(variants, counts)

    def _check_bed(self, markers: int) -> None:
        with self.path.open("rb") as stream:
            if stream.read(len(_SNP_MAJOR)) != _SNP_MAJOR:
                raise InputError(f"{self.path} does not start as the .bed of PLINK 1.9 does")
        size = self.path.stat().st_size
        expected = len(_SNP_MAJOR) + markers * -(-len(self.samples) // 4)
        if size != expected:
            raise InputError(
                f"{self.path} has {size:,} bytes, but the {len(self.samples):,} people of its "
                f".fam and the {markers:,} markers of its .bim need {expected:,}: one of the "
                "three is cut short, or from another set"
            )


def _read_columns(path: Path, types: dict[int, str]) -> pd.DataFrame:
    try:
        table = pd.read_csv(
            path,
            sep=r"\s+",
            header=None,
            dtype={column: types.get(column, object) for column in range(_COLUMNS)},
            na_filter=False,
            quoting=csv.QUOTE_NONE,
            encoding_errors="replace",
        )
    except (ValueError, OverflowError) as error:
        cause = str(error).strip()
        raise InputError(f"{path} is cut short, or is not PLINK's six columns ({cause})") from None
    if table.shape[1] != _COLUMNS or (table[_COLUMNS - 1] == "").any():
        raise InputError(f"{path} is cut short, or is not PLINK's six columns on every line")
    return table
