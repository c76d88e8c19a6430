"""A raw 1 mm follow-up to its stored volume, beside ANTsPy's stock recipe. One thread each."""

import sys
import tempfile

from peers import python, skip_without_data

TARGET_SECONDS = 10

# The follow-up is the same head, turned and shifted in the scanner.
PREPARE = """
import nibabel as nib
from scipy import ndimage
from alzflow.steps import longitudinal_grid, t1, template
template.run(Path("template"), Path("description.json"))
longitudinal_grid.run(Path("template"), 1, Path("grid"))
t1.run([head], Path("template"), settings["imaging"], Path("baseline"))
image = nib.load(head)
turned = ndimage.rotate(image.get_fdata(dtype="f4"), 8, (1, 2), reshape=False)
moved = (10 * ndimage.shift(turned, (3.3, -5.5, 4.4)).clip(0)).astype("i2")
nib.Nifti1Image(moved, image.affine).to_filename("later.nii.gz")
"""
OURS = {
    "baseline": """
from alzflow.steps import baseline_volume
baseline_volume.run([head], Path("grid"), Path("baseline"))
""",
    "follow-up": """
from alzflow.files import read_json
from alzflow.steps import follow_up
follow_up.run([Path("later.nii.gz")], Path("baseline"), Path("grid"), 1, Path("later"))
assert not read_json(Path("later_desc-longitudinal_status.json"))["failures"]
""",
}
# The recipe gets both heads without their empty margins, and resamples onto the baseline's grid.
STOCK = """
import ants
first, later = (ants.image_read(str(path)) for path in (head, "later.nii.gz"))
first, later = (ants.crop_image(one, ants.get_mask(one)) for one in (first, later))
found = ants.registration(first, ants.n4_bias_field_correction(later), "Rigid", outprefix="./stock")
ants.histogram_match_image(found["warpedmovout"], first).to_filename("stock.nii.gz")
"""


def main():
    skip_without_data()
    with tempfile.TemporaryDirectory() as folder:
        python(PREPARE, folder)
        programs = {**OURS, "stock ANTsPy": STOCK}
        costs = {name: python(code, folder) for name, code in programs.items()}
    for name, cost in costs.items():
        print(f"{name:14}{cost.cpu_seconds:7.1f} s of CPU{cost.megabytes:7.0f} MB")
    if costs["follow-up"].cpu_seconds > TARGET_SECONDS:
        sys.exit(f"A follow-up took more than {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
