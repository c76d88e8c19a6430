"""A raw 1 mm head through our chain, beside ANTsPy's stock recipe. One thread each."""

import sys
import tempfile

from peers import python, skip_without_data

TARGET_RATIO = 8
TARGET_MB = 1500

PREPARE = """
from alzflow.steps import atlas, template
template.run(Path("template"), Path("description.json"))
atlas.run("neuromorphometrics", None, None, Path("template"), Path("atlases"))
"""
# One process for each job that the workflow runs for a scan.
OURS = {
    "chain": """
from alzflow.steps import t1
t1.run([head], Path("template"), settings["imaging"], Path("scan"))
""",
    "regions": """
from alzflow.steps import regional
regional.run("neuromorphometrics", Path("scan"), Path("atlases"))
""",
    "texture": """
from alzflow.steps import texture
texture.run(Path("scan"), settings["texture"])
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


def main():
    skip_without_data()
    with tempfile.TemporaryDirectory() as folder:
        print(f"Template and atlas, once per study: {python(PREPARE, folder).cpu_seconds:.1f} s")
        ours = {name: python(code, folder) for name, code in OURS.items()}
        stock = python(STOCK, folder)
    for name, cost in {**ours, "stock ANTsPy": stock}.items():
        print(f"{name:14}{cost.cpu_seconds:7.1f} s of CPU{cost.megabytes:7.0f} MB")
    ratio = stock.cpu_seconds / sum(cost.cpu_seconds for cost in ours.values())
    peak = max(cost.megabytes for cost in ours.values())
    print(f"{ratio:.1f} times less CPU time (target {TARGET_RATIO}), in {peak:.0f} MB")
    if ratio < TARGET_RATIO or peak > TARGET_MB:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
