"""Fingerprints of the user's files, which follow content and ignore where it is kept."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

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
        if new := set(sources).difference(self._current):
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
                key, files = ascii(f"{folder}/{pieces.image}"), partial(pieces.loose_files, folder)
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
        list_files: Callable[[], list[Path]],
        summarise: Callable[[list[Path]], Any],
        thorough: bool,
    ) -> Any:
        stamp, content, *glance = self._known.get(key, [None, None])
        if folder and glance and not thorough:
            with suppress(FileNotFoundError):
                if _stamps([folder / name for name in glance[1:]]) == glance[0]:
                    return content
        files = list_files()
        if (current := _stamps(files)) != stamp:
            content = summarise(files)
        self._known[key] = [current, content, *(_glance(folder, files) if folder else [])]
        return content


def _glance(folder: Path, files: list[Path]) -> list[str]:
    """A stamp of the few things that show a series to be replaced, and their names.

    Adding, removing or renaming a file changes its folder's times. Writing over the whole
    series changes those of its first, middle and last file.
    """
    spread = (files[0], files[len(files) // 2], files[-1]) if files else ()
    watched = sorted({folder, *spread, *(file.parent for file in files)})
    return [_stamps(watched), *(str(path.relative_to(folder)) for path in watched)]


def _parts(path: Path) -> list[Path]:
    if path.is_dir():
        return files_under(path)
    unzipped = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    if unzipped.suffix.lower() not in _ANALYZE_PARTS:
        return [path]
    case = str.upper if unzipped.suffix.isupper() else str.lower
    endings = (case(part + zipped) for part in _ANALYZE_PARTS for zipped in ("", ".gz"))
    partners = (path.with_name(unzipped.stem + ending) for ending in endings)
    return sorted({path, *filter(Path.exists, partners)})


def _stamps(files: list[Path]) -> str:
    return digest([_stamp(file) for file in files])


def _stamp(file: Path) -> list[Any]:
    # Archives and `cp -p` can give two files one size and modification time, but not one ctime.
    status = file.stat()
    return [file.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _contents(files: list[Path]) -> str:
    return digest(sorted(map(_content, files)))


def _tally(files: list[Path]) -> list[int]:
    return list(tally((file.name, file.stat().st_size, _crc(file)) for file in files))


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc


def _content(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
