"""What ADNI's image lists, QC tables and XML files add to a series' names. All are optional."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from alzflow.cohort.adni.catalogue import TableSpec
from alzflow.cohort.adni.download import Download, Series
from alzflow.cohort.adni.frame import Frame, roster_number
from alzflow.cohort.adni.series_folders import has_mr_header, header_field_strength, tesla
from alzflow.cohort.adni.shelf import Shelf

_FIRST_RID_OF_ADNI3 = 6000
_XML_NAME = re.compile(r"ADNI_.*_(I[0-9]+)\.xml")
_MAX_XML_BYTES = 2**20
_FAILING_QUALITY = 4


@dataclass(frozen=True)
class Listed:
    """A table's names, newest first, and the column that holds each kind of fact."""

    names: tuple[str, ...]
    image: str = ""
    series: str = ""
    field_strength: str = ""
    passed: str = ""
    quality: str = ""
    selected: str = ""
    lists_fdg: bool = False

    @property
    def facts(self) -> tuple[str, ...]:
        return self.field_strength, self.passed, self.quality, self.selected


_TABLES = (
    Listed(("MPRAGEMETA",), image="ImageUID", series="SeriesID", field_strength="MagStrength"),
    Listed(("MRILIST",), image="IMAGEUID", series="SERIESID", field_strength="MAGSTRENGTH"),
    Listed(("PET_META_LIST",), image="Image ID", series="Series ID"),
    Listed(("Manifest",), image="image_id", series="series_id"),
    Listed(
        ("MRIQC",), image="image_id", series="LONISeries", field_strength="MagneticFieldStrength"
    ),
    Listed(("MRIPROT", "MRIQUALITY"), series="LONIUID", passed="PASS"),
    Listed(
        ("MAYOADIRL_MRI_IMAGEQC",),
        image="loni_image",
        quality="series_quality",
        selected="series_selected",
    ),
    Listed(("PETQC",), image="LONIUID", passed="PASS", lists_fdg=True),
    Listed(("PETC3",), image="LONIUID", passed="SCANQLTY", lists_fdg=True),
)


@dataclass
class Record:
    """What is known of one acquisition, and so of every image made from it."""

    field_strength: float | None = None
    # By table, whether any of its rows gives a pass.
    passed: dict[str, bool] = field(default_factory=dict)
    # 1 is best.
    quality: float | None = None
    selected: bool = False
    is_fdg: bool = False

    @property
    def failed_in(self) -> str | None:
        return next((table for table, passed in self.passed.items() if not passed), None)


class Records:
    def __init__(self, download: Download, tables: Shelf) -> None:
        self._study = download.study
        self._xml = {m[1]: file for file in download.files if (m := _XML_NAME.fullmatch(file.name))}
        self._series = {s.image: s.series for s in download.series if s.series}
        self._records: dict[str, Record] = defaultdict(Record)
        rows = [
            (table, row)
            for table in _TABLES
            for frame in _frames(table, tables)
            for row in _rows(table, frame)
        ]
        for _, row in rows:
            if row.image and row.series:
                self._series.setdefault(row.image, row.series)
        for table, row in rows:
            if key := self._series.get(row.image or "") or row.series or row.image:
                _note(self._records[key], table, row)

    def acquisition(self, series: Series) -> str:
        return self._series.get(series.image, series.image)

    def of(self, series: Series) -> Record:
        return self._records[self.acquisition(series)]

    def find_field_strength(self, series: Series) -> None:
        """From the cheapest source that has it. The last resort is one file's header."""
        record = self.of(series)
        record.field_strength = record.field_strength or series.field_strength
        if not record.field_strength and series.image in self._xml:
            record.field_strength = _xml_field_strength(self._xml[series.image])
        if not record.field_strength and roster_number(series.participant) >= _FIRST_RID_OF_ADNI3:
            record.field_strength = 3.0
        if not (record.field_strength or series.zipped) and has_mr_header(series.sample):
            try:
                with (self._study / series.folders[0] / series.sample).open("rb") as stream:
                    record.field_strength = header_field_strength(stream)
            except OSError:  # the scan's own job reports it
                return


@dataclass(frozen=True)
class _Row:
    image: str | None
    series: str | None
    field_strength: float | None
    passed: float | None
    quality: float | None
    selected: float | None


def _frames(table: Listed, tables: Shelf) -> list[Frame]:
    columns = tuple(filter(None, (table.image, table.series, *table.facts)))
    if verdict := table.passed or table.quality:
        required = (table.image or table.series, verdict)
        frames = [tables.read(TableSpec(table.names, required, columns))]
    else:
        # Each search gives a list of its own, and an image's ids are the same in all of them.
        spec = TableSpec(table.names, (), columns)
        frames = [tables.read_file(file, spec) for file in tables.versions(spec)]
    return [frame for frame in frames if frame is not None]


def _rows(table: Listed, frame: Frame) -> Iterator[_Row]:
    absent = [None] * len(frame)
    images, series = (
        [_identifier(letter, text) for text in frame.text(column)] if column else absent
        for letter, column in (("I", table.image), ("S", table.series))
    )
    numbers = (frame.numbers(column) if column else absent for column in table.facts)
    yield from map(_Row, images, series, *numbers)


def _identifier(letter: str, text: str | None) -> str | None:
    """Some tables write the letter, and a spreadsheet may group the digits of those that do not."""
    digits = re.sub(r"[,.' ](?=[0-9]{3})", "", text or "")
    match = re.fullmatch(rf"(?i){letter}?([0-9]+)", digits)
    return letter + match[1] if match else None


def _note(record: Record, table: Listed, row: _Row) -> None:
    record.field_strength = record.field_strength or tesla(row.field_strength)
    record.selected |= row.selected == 1
    record.is_fdg |= table.lists_fdg
    if row.passed == 1:
        record.passed[table.names[0]] = True
    elif row.passed == 0 or row.quality == _FAILING_QUALITY:
        record.passed.setdefault(table.names[0], False)
    elif row.quality and row.quality > 0:
        record.quality = row.quality


def _xml_field_strength(path: Path) -> float | None:
    try:
        if path.stat().st_size > _MAX_XML_BYTES:
            return None
        return tesla(float(ElementTree.parse(path).findtext(".//*[@term='Field Strength']") or ""))
    except (ElementTree.ParseError, LookupError, OSError, ValueError):
        return None  # the scan is then counted among those of unknown field strength
