"""One image whose files may lie in several folders, some of them inside zip files.

A folder in a zip is written as if the zip were a folder: `part1.zip/ADNI/002_S_0295/...`.
Every scan's job loads this, so it holds nothing that follows ADNI's changes of names.
"""

import os
import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

# RuntimeError stands for a password, or for a compression that Python lacks.
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)
NIFTI = (".nii", ".nii.gz")

_IMAGE_ID = re.compile(r"_(I[0-9]+)\.")
# A DICOM file named by its UID ends in digits, or has no extension.
_ENDINGS = frozenset(["dcm", "ima", "nii", "gz", "v", "i", "hdr", "img", "mat"])


def is_image_file(name: str) -> bool:
    _, dot, ending = name.rpartition(".")
    return not name.startswith(".") and (not dot or ending.lower() in _ENDINGS or ending.isdigit())


def image_id(name: str) -> str | None:
    """The id at the end of a file's name. A file without one belongs to its folder's image."""
    match = _IMAGE_ID.match(name, max(name.rfind("_I"), 0))
    return match[1] if match else None


def files_under(folder: Path) -> list[Path]:
    # File browsers drop dot-files into the folders that they show.
    return sorted(file for file in folder.rglob("[!.]*") if file.is_file())


def archive_of(folder: Path) -> Path | None:
    return next((p for p in folder.parents if p.suffix.lower() == ".zip" and p.is_file()), None)


def entry_path(entry: zipfile.ZipInfo) -> str:
    """Some Windows programs store backslashes."""
    return entry.filename.replace("\\", "/").removeprefix("./")


@dataclass(frozen=True)
class Pieces:
    """Of two files with one name, that in the earlier folder counts."""

    image: str
    folders: tuple[Path, ...]

    def holds(self, folder: Path, name: str) -> bool:
        return is_image_file(name) and (image_id(name) or folder.name) == self.image

    def loose_names(self, folder: Path) -> list[str]:
        with os.scandir(folder) as entries:
            return sorted(e.name for e in entries if self.holds(folder, e.name) and not e.is_dir())

    def gather(self, target: Path) -> list[Path]:
        """Link or unpack the files into one empty folder."""
        for folder in self.folders:
            if archive := archive_of(folder):
                self._unpack(archive, folder, target)
                continue
            for name in self.loose_names(folder):
                if not (target / name).is_symlink():
                    (target / name).symlink_to((folder / name).absolute())
        files = sorted(target.iterdir())
        # What has no id beside files that have one is a second download, or the user's own work.
        return [file for file in files if image_id(file.name)] or files

    def _unpack(self, archive: Path, folder: Path, target: Path) -> None:
        inside = folder.relative_to(archive).as_posix()
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                parent, _, name = entry_path(entry).rpartition("/")
                if parent != inside or not name or not self.holds(folder, name):
                    continue
                if not os.path.lexists(target / name):
                    with zipped.open(entry) as source, (target / name).open("xb") as copy:
                        shutil.copyfileobj(source, copy)
