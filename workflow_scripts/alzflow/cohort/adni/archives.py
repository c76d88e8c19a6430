"""What a zip file holds. Its directory is read once, and a summary is kept in the study.

Images stay in the zip. Tables and genotypes, which are few, are unpacked beside the summary.
"""

import errno
import gzip
import hashlib
import os
import shutil
import time
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath

from alzflow.cohort.adni.series_folders import (
    by_image,
    has_mr_header,
    header_field_strength,
    read_folder_names,
    telling_name,
)
from alzflow.cohort.analyze import HEADER_BYTES, any_lacks_axes
from alzflow.cohort.pieces import DAMAGED_ZIP, entry_path
from alzflow.cohort.problems import quoted
from alzflow.errors import InputError
from alzflow.files import atomic, read_json, write_json

CACHE = Path(".snakemake/alzflow/archives")
_SUMMARY_FORMAT = 2
_UNPACKED = (".csv", ".tsv", ".txt", ".xlsx", ".xml", ".bed", ".bim", ".fam", ".vcf", ".vcf.gz")
_VCF_INDEXES = (".tbi", ".csi")

Tally = tuple[int, int]


@dataclass(frozen=True)
class ZippedImage:
    folder: str
    image: str
    sample: str
    tally: Tally
    field_strength: float | None
    lacks_axes: bool


@dataclass(frozen=True)
class Contents:
    images: list[ZippedImage]
    unpacked: list[Path]
    # The names of the other files, of which nothing is read.
    others: list[str]


def tally(files: Iterable[tuple[str, int, int]]) -> Tally:
    """Sums over files' names, and over their sizes and CRCs, which a zip's directory gives.

    They add up over the parts of a series, and are the same once it is unpacked.
    """
    names = content = 0
    for name, size, crc in files:
        names += zlib.crc32(os.fsencode(name))
        content += size << 32 | crc
    return names, content


def contents(study: Path, archive: Path) -> Contents:
    """`archive` is a path from the study folder. A zip that cannot be used is an `InputError`."""
    home = study / CACHE / hashlib.sha256(os.fsencode(archive)).hexdigest()[:12]
    store, target = home / "summary.json", home / "files" / archive.name
    try:
        status = (study / archive).stat()
        stamp = [_SUMMARY_FORMAT, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        summary = read_json(store) if store.exists() else {}
        whole = all((target / name).exists() for name in summary.get("unpacked", ()))
        if summary.get("stamp") != stamp or not whole:
            shutil.rmtree(home, ignore_errors=True)
            summary = {"stamp": stamp, **_summarise(study / archive, target)}
            write_json(store, summary)
    except (*DAMAGED_ZIP, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise InputError(f"{archive} cannot be read or unpacked ({error})") from None
        raise InputError(f"{archive} is cut short or damaged ({error})") from None
    return Contents(
        [ZippedImage(**image | {"tally": tuple(image["tally"])}) for image in summary["images"]],
        [target / name for name in summary["unpacked"]],
        summary["others"],
    )


def _summarise(archive: Path, target: Path) -> dict[str, list]:
    images, wanted, others = [], [], []
    with zipfile.ZipFile(archive) as zipped:
        for folder, entries in _by_folder(archive, zipped).items():
            if read_folder_names(folder.split("/")):
                for image, names in by_image(folder.rpartition("/")[2], entries).items():
                    images.append(_image(zipped, folder, image, {n: entries[n] for n in names}))
                    for name in names:
                        del entries[name]
            for name, entry in entries.items():
                if name.lower().endswith(_UNPACKED + _VCF_INDEXES):
                    wanted.append(entry)
                else:
                    others.append(name)
        _unpack(archive, zipped, wanted, target)
    return {
        "images": list(map(asdict, images)),
        "unpacked": sorted(map(entry_path, wanted)),
        "others": others,
    }


def _by_folder(archive: Path, zipped: zipfile.ZipFile) -> dict[str, dict[str, zipfile.ZipInfo]]:
    folders: dict[str, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
    for entry in zipped.infolist():
        folder, slash, name = entry_path(entry).rpartition("/")
        folders[folder + slash].setdefault(name, entry)
    visible = {}
    for folder, entries in folders.items():
        parts = folder.split("/")
        if ".." in parts or ".." in entries or PureWindowsPath(folder).anchor:
            example = quoted(next(iter(entries.values())).filename)
            raise InputError(f"{archive} has an entry that points outside its folder: {example}")
        if not any(is_hidden(part) for part in parts):
            visible[folder[:-1]] = {n: e for n, e in entries.items() if n and not is_hidden(n)}
    return visible


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _image(
    zipped: zipfile.ZipFile, folder: str, image: str, entries: dict[str, zipfile.ZipInfo]
) -> ZippedImage:
    sample, strength = telling_name(list(entries)), None
    if has_mr_header(sample):
        # The scan's own job reports a damaged entry.
        with suppress(zipfile.BadZipFile), zipped.open(entries[sample]) as stream:
            strength = header_field_strength(stream)
    sums = tally((name, entry.file_size, entry.CRC) for name, entry in entries.items())

    def start(name: str) -> bytes:
        with suppress(KeyError, gzip.BadGzipFile, *DAMAGED_ZIP), zipped.open(entries[name]) as file:
            is_compressed = name.lower().endswith(".gz")
            return (gzip.GzipFile(fileobj=file) if is_compressed else file).read(HEADER_BYTES)
        return b""

    return ZippedImage(folder, image, sample, sums, strength, any_lacks_axes(entries, start))


def _unpack(
    archive: Path, zipped: zipfile.ZipFile, entries: list[zipfile.ZipInfo], target: Path
) -> None:
    target.mkdir(parents=True, exist_ok=True)
    needed, free = sum(entry.file_size for entry in entries), shutil.disk_usage(target).free
    if 2 * needed > free:
        raise InputError(
            f"{archive} holds {needed / 1e9:.1f} GB of tables and genotypes, which is over half "
            f"of the {free / 1e9:.1f} GB that are free for unpacking them in the study folder"
        )
    for entry in entries:
        with atomic(target / entry_path(entry)) as partial:
            with zipped.open(entry) as source, partial.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            modified = time.mktime((*entry.date_time, 0, 0, -1))
            os.utime(partial, (modified, modified))
