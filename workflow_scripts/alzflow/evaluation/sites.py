"""What the nested protocol does about sites. Light enough for the Snakefile to import."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

_IMAGING_TABLES = ("radiomics", "texture", "thickness", "volume")
_IMAGING_PREFIXES = ("gm_", "pet_")


@dataclass(frozen=True)
class Sites:
    """`combat` is True for the imaging tables, or names blocks."""

    hold_out: bool = False
    combat: bool | tuple[str, ...] = False

    @classmethod
    def of(cls, evaluation: Mapping[str, Any]) -> Self:
        combat = evaluation.get("combat", False)
        named = combat if isinstance(combat, bool) else tuple(combat)
        return cls(evaluation.get("hold_out_sites", False), named)

    def to_harmonise(self, blocks: Iterable[str]) -> list[str]:
        if self.combat is True:
            return [block for block in blocks if is_imaging_table(block)]
        return [block for block in blocks if block in (self.combat or ())]


def is_imaging_table(block: str) -> bool:
    return block in _IMAGING_TABLES or block.startswith(_IMAGING_PREFIXES)
