"""A VCF or BCF file. With an index only the candidate genes are read; without, every line."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from cyvcf2 import VCF
from cyvcf2.cyvcf2 import set_htslib_log_level

from alzflow.cohort.genotypes.calls import NO_CALL, Calls, snp_name
from alzflow.cohort.genotypes.genome import Variant, build_with_lengths, chromosome_name, windows
from alzflow.errors import InputError

_QUICK_BYTES = 20 * 2**20
_BGZIP_START = b"\x1f\x8b\x08\x04"
_BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_WHOLE_END = re.compile(rb"(\n|[/|][0-9.](:\S*)?)\Z")
_UNKNOWN = 3


class VcfFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._indexed = any(Path(f"{path}{ending}").is_file() for ending in (".tbi", ".csi"))
        self.quick = self._indexed or path.stat().st_size < _QUICK_BYTES
        self._check_end()
        with self._open() as vcf:
            self.samples: list[str] = vcf.samples

    def read(self, samples: Sequence[int]) -> Calls:
        variants, columns = [], []
        rows = np.array(samples, dtype=int)
        with self._open() as vcf:
            lengths: dict[str, int] = {}
            with suppress(AttributeError):  # the header gives no lengths
                lengths = dict(zip(map(chromosome_name, vcf.seqnames), vcf.seqlens, strict=False))
            for record in self._records(vcf):
                if record.FILTER is not None or "GT" not in record.FORMAT:
                    continue
                alleles = tuple(allele.upper() for allele in (*(record.ALT or "0"), record.REF))
                where = chromosome_name(record.CHROM)
                variants.append(Variant(snp_name(record.ID or "."), where, record.POS, alleles))
                types = record.gt_types[rows]
                columns.append(np.where(types == _UNKNOWN, NO_CALL, types).astype(np.int8))
        counts = np.array(columns, np.int8).reshape(len(variants), len(rows)).T
        return Calls(variants, counts, build_with_lengths(lengths))

    def _records(self, vcf: VCF) -> Iterator[Any]:
        if self._indexed:
            for name in vcf.seqnames:
                for start, end in windows().get(chromosome_name(name), ()):
                    yield from (r for r in vcf(f"{name}:{start}-{end}") if start <= r.POS)
            return
        for record in vcf:
            stretches = windows().get(chromosome_name(record.CHROM), ())
            if any(start <= record.POS <= end for start, end in stretches):
                yield record

    @contextmanager
    def _open(self) -> Iterator[VCF]:
        set_htslib_log_level(0)
        try:
            # A half call, such as ./1, is no call.
            with (
                closing(VCF(self.path.absolute(), gts012=True, strict_gt=True)) as vcf,
                warnings.catch_warnings(action="ignore"),
            ):  # of each chromosome that the file lacks
                yield vcf
        except MemoryError:
            raise
        except Exception as error:  # cyvcf2 raises Exception itself
            raise InputError(f"{self.path} is cut short, damaged or no VCF ({error})") from None

    def _check_end(self) -> None:
        """htslib takes a cut at the end of a block, or within a line's last call, as the end."""
        with self.path.open("rb") as stream:
            start = stream.read(len(_BGZIP_START))
            stream.seek(max(stream.seek(0, os.SEEK_END) - len(_BGZIP_END), 0))
            end = stream.read()
        if start == _BGZIP_START and end != _BGZIP_END:
            raise InputError(f"{self.path} is cut short: it lacks the block that ends a bgzip file")
        if start.startswith(b"##") and not _WHOLE_END.search(end):
            raise InputError(f"{self.path} is cut short within its last line")
