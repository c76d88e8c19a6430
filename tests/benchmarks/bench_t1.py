"""A raw 1 mm head through our chain, beside ANTsPy's stock recipe. One thread each."""

import os
import sys
import tempfile
from pathlib import Path

from children import measure

HEAD = Path(__file__).resolve().parents[3] / "shared/data/freesurfer/aomic-0001/mri/orig.mgz"
TARGET_RATIO = 4
TARGET_MB = 2000
THREADS = ("ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")

PREPARE = """
from alzflow.steps import atlas, template
template.run(Path("template"), Path("description.json"))
atlas.run("neuromorphometrics", None, None, Path("template"), Path("atlases"))
"""
# One process for each job that the workflow runs for a scan.
OURS = {
    "chain": """
from alzflow.steps import t1
t1.run([head], Path("template"), load_settings([])["imaging"], Path("scan"))
""",
    "regions": """
from alzflow.steps import regional
regional.run("neuromorphometrics", Path("scan"), Path("atlases"))
""",
    "texture": """
from alzflow.steps import texture
texture.run(Path("scan"), load_settings([])["texture"])
""",
}
# The recipe gets the head without the empty margins of FreeSurfer's 256 mm cube, which would
# slow its N4, and its brain mask costs it nothing.
STOCK = """
import ants
from alzflow.imaging.atlas_catalogue import TEMPLATES, packaged_file
template = ants.image_read(str(packaged_file(*TEMPLATES["MNI152NLin2009aSym"])))
scan = ants.image_read(str(head))
scan = ants.n4_bias_field_correction(ants.crop_image(scan, ants.get_mask(scan)))
found = ants.registration(template, scan, "SyN", outprefix="./stock")
mask = ants.resample_image_to_target(ants.image_read("scan_desc-brain_mask.nii.gz"), scan, 1)
tissues = ants.atropos(scan, mask, i="Kmeans[3]", m="[0.2,1x1x1]")
ants.apply_transforms(template, tissues["probabilityimages"][1], found["fwdtransforms"])
ants.create_jacobian_determinant_image(template, found["fwdtransforms"][0])
"""
START = """
import sys
from pathlib import Path
from alzflow.settings.load import load_settings
head = Path(sys.argv[1])
"""


def cost_of(code, folder):
    """CPU seconds and peak MB of a new process, imports included."""
    environment = os.environ | dict.fromkeys(THREADS, "1") | {"TMPDIR": folder}
    cost = measure(sys.executable, "-c", START + code, HEAD, cwd=folder, env=environment)
    return cost.cpu_seconds, cost.megabytes


def main():
    if not HEAD.exists():
        print("Skipped: needs the open data sets in ../shared/data")
        return
    with tempfile.TemporaryDirectory() as folder:
        print(f"Template and atlas, once per study: {cost_of(PREPARE, folder)[0]:.1f} s")
        ours = {name: cost_of(code, folder) for name, code in OURS.items()}
        stock = cost_of(STOCK, folder)
    for name, (seconds, megabytes) in {**ours, "stock ANTsPy": stock}.items():
        print(f"{name:14}{seconds:7.1f} s of CPU{megabytes:7.0f} MB")
    ratio = stock[0] / sum(seconds for seconds, _ in ours.values())
    peak = max(megabytes for _, megabytes in ours.values())
    print(f"{ratio:.1f} times less CPU time (target {TARGET_RATIO}), in {peak:.0f} MB")
    if ratio < TARGET_RATIO or peak > TARGET_MB:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
