"""Fingerprints of the user's files, which follow content and ignore where it is kept."""

import hashlib
import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from alzflow.files import read_json, write_json

_ANALYZE_PARTS = (".hdr", ".img", ".mat")
_READERS = 4


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


class Fingerprints:
    """Reads a file once, and again only when its size or times change."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._known: dict[str, list[str]] = read_json(store) if store.exists() else {}
        self._current: dict[Path, str] = {}

    def of(self, paths: Iterable[Path]) -> list[str]:
        """One fingerprint for each file, Analyze pair or folder."""
        paths = list(paths)
        if new := set(paths).difference(self._current):
            before = dict(self._known)
            with ThreadPoolExecutor(_READERS) as pool:
                self._current.update(zip(new, pool.map(self._fingerprint, new), strict=True))
            if self._known != before:
                write_json(self._store, self._known)
        return [self._current[path] for path in paths]

    def _fingerprint(self, path: Path) -> str:
        try:
            files = _parts(path)
            stamp = digest([_stamp(file) for file in files])
            key = ascii(str(path))
            if self._known.get(key, [None])[0] != stamp:
                self._known[key] = [stamp, digest(sorted(map(_content, files)))]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            # The step says what is wrong, and runs again once the file can be read.
            return "unreadable"
        # A file's extension chooses its reader, so mending a wrong one is a change.
        return self._known[key][1] + ("" if path.is_dir() else path.suffix)


def _parts(path: Path) -> list[Path]:
    if path.is_dir():
        # File browsers drop dot-files into the folders that they show.
        return sorted(file for file in path.rglob("[!.]*") if file.is_file())
    unzipped = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    if unzipped.suffix.lower() not in _ANALYZE_PARTS:
        return [path]
    case = str.upper if unzipped.suffix.isupper() else str.lower
    endings = (case(part + zipped) for part in _ANALYZE_PARTS for zipped in ("", ".gz"))
    partners = (path.with_name(unzipped.stem + ending) for ending in endings)
    return sorted({path, *filter(Path.exists, partners)})


def _stamp(file: Path) -> list[Any]:
    # Archives and `cp -p` can give two files one size and modification time, but not one ctime.
    status = file.stat()
    return [file.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _content(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
