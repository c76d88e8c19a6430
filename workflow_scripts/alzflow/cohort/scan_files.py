"""Finds one image listed under two visits, which would put it on both sides of a split."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

_SAMPLE_BYTES = 4096


def same_images(paths: list[Path]) -> list[list[int]]:
    """Groups of positions in `paths` that are one file or folder, or exact copies of a file."""
    data = [_data_file(path) for path in paths]
    stats = [path.stat() for path in data]
    # Anything smaller than the sample is no head, and is left for quality control to refuse.
    images = {
        i for i, path in enumerate(data) if path.is_file() and stats[i].st_size > _SAMPLE_BYTES
    }
    others = [i for i in range(len(data)) if i not in images]
    links = _split([others], lambda i: data[i].resolve())
    # Each test costs more than the one before, and sees only what that one could not tell apart.
    copies = _split([sorted(images)], lambda i: stats[i].st_size)
    copies = _split(copies, lambda i: _digest(data[i], stats[i].st_size // 2, _SAMPLE_BYTES))
    copies = _split(copies, lambda i: _digest(data[i], 0, stats[i].st_size))
    return links + copies


def _data_file(path: Path) -> Path:
    voxels = path.with_suffix(".img") if path.suffix == ".hdr" else path
    return voxels if voxels.exists() else path


def _split(groups: Iterable[list[int]], key: Callable[[int], Hashable]) -> list[list[int]]:
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for number, group in enumerate(groups):
        for member in group:
            alike[number, key(member)].append(member)
    return [members for members in alike.values() if len(members) > 1]


def _digest(path: Path, start: int, size: int) -> Hashable:
    try:
        with path.open("rb") as file:
            file.seek(start)
            return hashlib.sha256(file.read(size)).digest()
    except PermissionError:  # the scan's own job reports it
        return path.resolve()
