"""The T1 chain's steps without the workflow, for hundreds of scans of which many must fail."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from alzflow.files import read_json
from alzflow.imaging.outputs import ScanFiles
from alzflow.settings.load import load_settings
from alzflow.steps import atlas, regional, t1, template
from threadpoolctl import threadpool_limits

ATLAS = "neuromorphometrics"


def prepare(folder):
    template.run(folder / "template", folder / "description.json")
    atlas.run(ATLAS, None, None, folder / "template", folder / "atlases")
    return folder


def measure(image, resources, prefix=None):
    """The status, with the regions and the two volumes that are compared. `image` may be a path."""
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        path = image if isinstance(image, Path) else Path(scratch) / "scan.nii"
        if path is not image:
            image.to_filename(path)
        files = ScanFiles(prefix or Path(scratch) / "scan")
        t1.run([path], resources / "template", load_settings([])["imaging"], files.prefix)
        regional.run(ATLAS, files.prefix, resources / "atlases")
        status, regions = read_json(files.status), read_json(files.block(f"gm_{ATLAS}"))
    sides = [regions.get(f"{side}_Hippocampus") for side in ("Left", "Right")]
    return status | {
        "regions": regions,
        "gm": status["volumes"].get("gm", float("nan")),
        "hippocampi": float("nan") if None in sides else sum(sides),
        "reasons": " ".join(status["failures"]),
    }


def side_by_side(function, *arguments):
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        yield from pool.map(function, *arguments)
