"""The one walk of a download: its images by their names alone, and all its other files."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from alzflow.cohort.adni.archives import contents, is_hidden
from alzflow.cohort.adni.series_folders import (
    Acquisition,
    by_image,
    read_folder_names,
    telling_name,
)
from alzflow.cohort.analyze import any_lacks_axes, start_in
from alzflow.cohort.pieces import NIFTI, is_image_file
from alzflow.cohort.problems import Problems
from alzflow.errors import InputError

_SERIES_ID = re.compile(r"_(S[0-9]+)_I[0-9]+\.")
_NOT_READ = {
    "archives of another kind than zip, or zips inside zips, are not read. Unpack them": (
        (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar")
    ),
    "unfinished downloads are not read. Download them again": (".crdownload", ".part"),
    "image files lie outside ADNI's folders (PTID/description/date/id), which give their dates, "
    "and are not read. Put them back as they came": (".dcm", *NIFTI),
}


@dataclass
class Series:
    """One of ADNI's images, which may be many files."""

    participant: str
    description: str
    time: datetime
    image: str
    # The name of one file in the first folder.
    sample: str
    # Paths from the study folder. Unpacked folders come before those in zips.
    folders: list[Path]
    zipped: bool
    # Known at this point only for a series in a zip.
    field_strength: float | None = None
    # Whether it is in Analyze, with no orientation.
    lacks_axes: bool = False

    @property
    def series(self) -> str | None:
        """The id that an acquisition shares with the images made from it."""
        if match := _SERIES_ID.search(self.sample):
            return match[1]
        return self.folders[0].name if self.folders[0].name.startswith("S") else None

    @property
    def path(self) -> str:
        """Where a user finds it."""
        folder = self.folders[0]
        if self.sample.lower().endswith(NIFTI) and "_PT_" not in self.sample:
            return str(folder / self.sample)
        return str(folder if folder.name == self.image else folder / f"*_{self.image}.*")


@dataclass
class Download:
    study: Path
    series: list[Series] = field(default_factory=list)
    # Everything but images, ready to open. What was in a zip is an unpacked copy.
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def participants(self) -> set[str]:
        return {series.participant for series in self.series}


def walk(study: Path, source: Path, problems: Problems) -> Download:
    """`source` is a folder or one zip, as a path from the study folder."""
    if not os.path.exists(study / source):  # noqa: PTH110 (Path.exists can raise)
        raise InputError(f"{study / source} does not exist. Correct `cohort.adni`.")
    walker = _Walker(study, problems)
    if (study / source).is_dir():
        walker.enter(source, (study / source).resolve().parts)
    else:
        walker.meet(study / source.parent, source.parent, source.name)
    for archive in walker.archives:
        walker.open(archive)
    return Download(study, list(walker.series.values()), walker.files, walker.notes())


class _Walker:
    def __init__(self, study: Path, problems: Problems) -> None:
        self.series: dict[tuple[str, str], Series] = {}
        self.files: list[Path] = []
        self.archives: list[Path] = []
        self._study = study
        self._problems = problems
        self._entered: set[tuple[int, int]] = set()
        self._unread: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def enter(self, folder: Path, parts: tuple[str, ...]) -> None:
        place = self._study / folder
        try:
            status = place.stat()
            # A link may lead back to a folder above it.
            if (status.st_dev, status.st_ino) in self._entered:
                return
            self._entered.add((status.st_dev, status.st_ino))
            if acquisition := read_folder_names(parts):
                self._list_series(acquisition, place, folder)
                return
            with os.scandir(place) as entries:
                found = sorted((e.name, e.is_dir()) for e in entries if not is_hidden(e.name))
        except OSError as error:
            self._problems.add(
                f"{folder} cannot be read: {error.strerror}",
                "Make it readable, or move it out of the download.",
            )
            return
        for name, is_folder in found:
            if is_folder:
                self.enter(folder / name, (*parts, name))
            else:
                self.meet(place, folder, name)

    def meet(self, place: Path, folder: Path, name: str) -> None:
        if name.lower().endswith(".zip"):
            self.archives.append(folder / name)
        elif not self._count_if_unread(name):
            self.files.append(place / name)

    def open(self, archive: Path) -> None:
        try:
            held = contents(self._study, archive)
        except InputError as error:
            self._problems.add(
                str(error), "Download that zip again, or unpack it yourself and move it away."
            )
            return
        self.files += held.unpacked
        for name in held.others:
            self._count_if_unread(name)
        for image in held.images:
            acquisition = read_folder_names(image.folder.split("/"))
            assert acquisition is not None
            series = self._add(acquisition, image.image, image.sample, archive / image.folder, True)
            series.field_strength = series.field_strength or image.field_strength
            series.lacks_axes |= image.lacks_axes

    def notes(self) -> list[str]:
        return [
            f"{count} {kind} (such as {self._examples[kind]})."
            for kind, count in self._unread.items()
        ]

    def _list_series(self, acquisition: Acquisition, place: Path, folder: Path) -> None:
        # Names only: a large download has millions of these files.
        names = os.listdir(place)  # noqa: PTH208
        own = f"_{place.name}.dcm"
        usual = [name for name in names if name.endswith(own) and name[0] != "."]
        others = set(names).difference(usual) if len(usual) < len(names) else ()
        rest = [name for name in others if name[0] != "."]
        for image, files in by_image(place.name, [min(usual), *rest] if usual else rest).items():
            series = self._add(acquisition, image, telling_name(files), folder, False)
            series.lacks_axes |= any_lacks_axes(files, start_in(place))
        for name in sorted(rest):
            if not is_image_file(name):
                self.meet(place, folder, name)

    def _add(
        self, acquisition: Acquisition, image: str, sample: str, folder: Path, zipped: bool
    ) -> Series:
        new = Series(**vars(acquisition), image=image, sample=sample, folders=[], zipped=zipped)
        series = self.series.setdefault((acquisition.participant, image), new)
        series.folders.append(folder)
        return series

    def _count_if_unread(self, name: str) -> bool:
        for kind, endings in _NOT_READ.items():
            if name.lower().endswith(endings):
                self._unread[kind] += 1
                self._examples.setdefault(kind, name)
                return True
        return False
