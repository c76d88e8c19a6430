"""`alzflow init`: a new study's config.yaml."""

import json
import shlex
from pathlib import Path

from alzflow.errors import InputError
from alzflow.files import write_text
from alzflow.layout import CONFIG_NAME, workflow_root
from alzflow.settings.places import keep_apart

_SHEET_HINTS = """
  # If your headings differ from participant, diagnosis, month, age, sex, t1:
  # columns: {participant: Subject, diagnosis: Group}
  # Columns to use as features, by name or glob:
  # blocks:
  #   csf: [tau, "abeta*"]
"""
_ADNI_HINTS = """
  # Filters, by what held at baseline:
  # phases: [ADNI1, ADNIGO, ADNI2, ADNI3, ADNI4]
  # field_strength: 1.5
  # amyloid: positive
  # participants: wanted.txt
"""


def init(study: Path, kind: str, source: Path) -> int:
    config = study / CONFIG_NAME
    if config.exists() or config.is_symlink():
        raise InputError(f"{config} already exists. Edit it, or choose another study folder.")
    if study.exists() and not study.is_dir():
        raise InputError(f"{study} is a file. Name a folder for the study.")
    zipped = kind == "adni" and source.suffix.lower() == ".zip" and source.is_file()
    if not (source.is_file() if kind == "sheet" else source.is_dir() or zipped):
        expected = "file" if kind == "sheet" else "folder"
        raise InputError(f"{source} is not a {expected}. Check the path after --{kind}.")
    # A sheet's scans are found from the folder that holds it, even if the sheet is a link.
    source = source.parent.resolve() / source.name if kind == "sheet" else source.resolve()
    keep_apart(study, [str(source)])
    if not (study / ".snakemake").exists() and any((study / "results").glob("[!.]*")):
        raise InputError(
            f"{study / 'results'} holds files that alzflow did not make and might overwrite. "
            "Move them, or choose another study folder."
        )

    # An input inside the study moves with it, and any other stays where it is.
    if source.is_relative_to(study.resolve()):
        source = source.relative_to(study.resolve())
    template = (workflow_root() / "config" / "new_study.yaml").read_text(encoding="utf-8")
    entry = f"{kind}: {json.dumps(str(source), ensure_ascii=False)}"
    hints = _ADNI_HINTS if kind == "adni" else _SHEET_HINTS
    write_text(config, template.replace("sheet: people.csv\n", entry + hints))
    name = shlex.quote(str(study))
    print(f"Wrote {config}. Next:\n  alzflow check {name}\n  alzflow run {name}")
    return 0
