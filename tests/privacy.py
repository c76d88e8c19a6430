"""Looking for what a simulated download's image headers say of its people."""

import gzip
import re


def files_with_header_secrets(truth, *folders):
    """Those that hold a header's name, or a date of birth as DICOM or JSON spells it."""
    people = truth["people"]
    dates = "|".join(person["birth_date"].replace("-", "-?") for person in people)
    names = "|".join(person["header_name"] for person in people)
    # Eight digits also turn up inside long numbers, where they are no date.
    secret = re.compile(rf"{names}|(?:{dates})(?<![0-9.]{{9}})(?![0-9])".encode())

    def content(file):
        return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()

    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [file for file in files if secret.search(content(file))]
