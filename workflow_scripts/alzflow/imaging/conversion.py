"""DICOM to NIfTI, by dcm2niix."""

import shutil
import signal
import subprocess
from pathlib import Path

from alzflow.imaging import slopes
from alzflow.imaging.limits import MAX_VOXELS

# Its exit codes for faults of the series: no DICOM, corrupt, partly good, incomplete.
BAD_SERIES = (2, 4, 8, 10)
# A file cut within its pixels ends in the general failure, as a full disk does, or in a crash.
BAD_SERIES_OR_DISK = (1, -signal.SIGSEGV)
# The largest image that is read, in single precision.
ROOM_TO_CONVERT = 4 * MAX_VOXELS


def converted(files: list[Path], scratch: Path) -> list[Path] | None:
    """The NIfTI files, with each slice's own scale applied. None if the series is at fault."""
    from dcm2niix import bin as program

    series, target = scratch / "series", scratch / "converted"
    series.mkdir()
    target.mkdir()
    gain = slopes.gain_needed(files)
    if not gain:
        for number, file in enumerate(files):
            (series / f"{number}.dcm").symlink_to(file.absolute())
    elif not slopes.write_copies(files, gain, series):
        return None
    # No defaults file, no sidecar and a numbered name: nothing of the header is written. What
    # the program prints can quote the header, so it stays out of the log.
    options = ["-g", "i", "-b", "n", "-z", "n", "-f", "%s", "-o", str(target)]
    done = subprocess.run([program, *options, str(series)], check=False, capture_output=True)
    has_room = shutil.disk_usage(scratch).free > ROOM_TO_CONVERT
    if done.returncode in BAD_SERIES or (done.returncode in BAD_SERIES_OR_DISK and has_room):
        return None
    done.check_returncode()
    images = sorted(target.glob("*.nii"))
    if gain:
        for image in images:
            slopes.remove_gain(image, gain)
    return images
