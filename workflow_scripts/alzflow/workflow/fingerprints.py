"""Fingerprints of the user's files, which follow content and ignore where it is kept."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from alzflow.cohort.adni.archives import Tally, contents, tally
from alzflow.cohort.pieces import Pieces, archive_of, files_under
from alzflow.files import read_json, write_json

# With more images than this, only a few files of each DICOM folder are looked at on a rerun.
EVERY_FILE_UP_TO = 500
_ANALYZE_PARTS = (".hdr", ".img", ".mat")
_READERS = 4


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


class _File(NamedTuple):
    """Archives and `cp -p` can give two files one size and modification time, but not one ctime.

    The path is text: a first run meets a million of these, and Path would double their cost.
    """

    path: str
    name: str
    size: int
    modified: int
    changed: int


class Fingerprints:
    """Reads a file once, and again only when its size or times change."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._known: dict[str, list[Any]] = read_json(store) if store.exists() else {}
        self._current: dict[Path | Pieces, str] = {}
        self._zipped: dict[Path, dict[tuple[Path, str], Tally]] = {}

    def of(self, sources: Iterable[Path | Pieces]) -> list[str]:
        """One fingerprint for each file, Analyze pair, folder or series."""
        sources = list(sources)
        with suppress(KeyError):
            return [self._current[source] for source in sources]
        new = set(sources).difference(self._current)
        before = dict(self._known)
        fingerprint = partial(self._fingerprint, thorough=len(new) <= EVERY_FILE_UP_TO)
        self._open_archives(new)
        with ThreadPoolExecutor(_READERS) as pool:
            self._current.update(zip(new, pool.map(fingerprint, new), strict=True))
        if self._known != before:
            write_json(self._store, self._known)
        return [self._current[source] for source in sources]

    def _fingerprint(self, source: Path | Pieces, thorough: bool) -> str:
        try:
            if isinstance(source, Pieces):
                return self._series(source, thorough)
            is_folder = source.is_dir()
            key, files = ascii(str(source)), partial(_parts, source)
            content = self._read(key, source if is_folder else None, files, _contents, thorough)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            # The step says what is wrong, and runs again once the file can be read.
            return "unreadable"
        # A file's extension chooses its reader, so mending a wrong one is a change.
        return content + ("" if is_folder else source.suffix)

    def _series(self, pieces: Pieces, thorough: bool) -> str:
        """The same in a zip, across zips and unpacked, so unpacking reruns nothing."""
        loose, zipped = set(), set()
        for folder in pieces.folders:
            if archive := archive_of(folder):
                zipped.add(self._zipped[archive].get((folder, pieces.image), (0, 0)))
            else:
                key, files = ascii(f"{folder}/{pieces.image}"), partial(_slices, pieces, folder)
                loose.add(tuple(self._read(key, folder, files, _tally, thorough)))
        # Zipped files that are all unpacked as well are never read.
        if sum(names for names, _ in loose) == sum(names for names, _ in zipped):
            zipped.clear()
        return digest(sum(content for _, content in loose | zipped))

    def _open_archives(self, sources: Iterable[Path | Pieces]) -> None:
        folders = (f for source in sources if isinstance(source, Pieces) for f in source.folders)
        for archive in set(filter(None, map(archive_of, folders))).difference(self._zipped):
            self._zipped[archive] = {
                (archive / held.folder, held.image): held.tally
                for held in contents(Path(), archive).images
            }

    def _read(
        self,
        key: str,
        folder: Path | None,
        list_files: Callable[[], list[_File]],
        summarise: Callable[[list[_File]], Any],
        thorough: bool,
    ) -> Any:
        stamp, content, *glance = self._known.get(key, [None, None])
        if folder and glance and not thorough:
            with suppress(FileNotFoundError):
                if _stamp(_file(folder / name) for name in glance[1:]) == glance[0]:
                    return content
        files = list_files()
        if (current := _stamp(files)) != stamp:
            content = summarise(files)
        self._known[key] = [current, content, *(_glance(folder, files) if folder else [])]
        return content


def _glance(folder: Path, files: list[_File]) -> list[str]:
    """A stamp of the few things that show a series to be replaced, and their names.

    Adding, removing or renaming a file changes its folder's times. Writing over the whole
    series changes those of its first, middle and last file.
    """
    spread = (files[0], files[len(files) // 2], files[-1]) if files else ()
    parents = {file.path.removesuffix(file.name) for file in files}
    watched = sorted({folder, *map(Path, parents), *(Path(file.path) for file in spread)})
    return [_stamp(map(_file, watched)), *(str(path.relative_to(folder)) for path in watched)]


def _slices(pieces: Pieces, folder: Path) -> list[_File]:
    start = f"{folder}/"
    return [_file(start + name) for name in pieces.loose_names(folder)]


def _parts(path: Path) -> list[_File]:
    return list(map(_file, files_under(path) if path.is_dir() else _with_partners(path)))


def _with_partners(path: Path) -> list[Path]:
    unzipped = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    if unzipped.suffix.lower() not in _ANALYZE_PARTS:
        return [path]
    case = str.upper if unzipped.suffix.isupper() else str.lower
    endings = (case(part + zipped) for part in _ANALYZE_PARTS for zipped in ("", ".gz"))
    partners = (path.with_name(unzipped.stem + ending) for ending in endings)
    return sorted({path, *filter(Path.exists, partners)})


def _file(place: Path | str) -> _File:
    path = str(place)
    status = os.stat(path)  # noqa: PTH116
    name = path.rpartition("/")[2]
    return _File(path, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _stamp(files: Iterable[_File]) -> str:
    return digest([file[1:] for file in files])


def _contents(files: list[_File]) -> str:
    return digest(sorted(map(_content, files)))


def _tally(files: list[_File]) -> list[int]:
    return list(tally((file.name, file.size, _crc(file)) for file in files))


def _crc(file: _File) -> int:
    """With the fewest system calls, at each of which the readers hand over the GIL."""
    crc, descriptor = 0, os.open(file.path, os.O_RDONLY)
    try:
        left = file.size
        while left > 0 and (block := os.read(descriptor, min(left, 2**20))):
            crc, left = zlib.crc32(block, crc), left - len(block)
    finally:
        os.close(descriptor)
    return crc


def _content(file: _File) -> str:
    with Path(file.path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
