"""`alzflow check`, and the planning of a run, on a made-up download of ADNI's full size.

The tables are as wide as ADNI's. Every slice is a link to one tiny DICOM file.
With a folder as its argument, the download is kept there for the next run.
"""

import csv
import os
import random
import shutil
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from children import ALZFLOW, measure

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from series_samples import write_dicom

PEOPLE, MONTHS, SCANNED, SLICES = 2500, (0, 6, 12, 24, 36, 48), 4, 176
TARGET_SECONDS, TARGET_MB = 30, 1000
READS_EVERY_IMAGE = "first plan, which fingerprints every image"
draw = random.Random(0)


def whole(low, high):
    return lambda: draw.randint(low, high)


def real(low, high, digits=3):
    return lambda: round(draw.uniform(low, high), digits)


def each(names, value):
    return dict.fromkeys(names.split() if isinstance(names, str) else names, value)


CORTEX = [*range(13, 16), *range(22, 27), 31, 32, *range(34, 37), *range(38, 41), *range(43, 53)]
CORTEX += [*range(54, 61), 62]
CORTEX += [code + 59 for code in CORTEX] + [129, 130]
VOLUMES = [code for code in range(1, 156) if code not in CORTEX and code != 10][:65]
CSF = each("ABETA", real(300, 1700, 1)) | each("TAU PTAU", real(80, 120, 1))
FREESURFER = (
    {"OVERALLQC": lambda: "Pass"}
    | each([f"ST{code}{kind}" for code in CORTEX for kind in ("TA", "TS")], real(1, 4))
    | each([f"ST{code}{kind}" for code in CORTEX for kind in ("SA", "CV")], whole(500, 20000))
    | each(["ST10CV", *(f"ST{code}SV" for code in VOLUMES)], real(500, 20000, 1))
)
# name -> width, rows for each person, and the columns that are read
TABLES = {
    "ADNIMERGE": (
        116,
        6,
        {"DX": lambda: "", "AGE": real(55, 90, 1), "FLDSTRENG": lambda: "3 Tesla MRI"}
        | each("MMSE CDRSB ADAS11 ADAS13 FAQ MOCA RAVLT_immediate RAVLT_learning", whole(0, 30))
        | each("EcogPtTotal EcogSPTotal mPACCdigit mPACCtrailsB RAVLT_perc_forgetting", real(1, 4))
        | each("Ventricles Hippocampus WholeBrain Entorhinal Fusiform ICV", whole(3000, 90000))
        | CSF,
    ),
    "DXSUM": (41, 6, {"DIAGNOSIS": whole(1, 3)}),
    "REGISTRY": (30, 6, {"RGCONDCT": lambda: 1}),
    "PTDEMOG": (
        84,
        2,
        each("PTGENDER PTHAND PTRACCAT", whole(1, 2)) | {"PTDOB": lambda: "03/1940"},
    ),
    "APOERES": (16, 1, {"GENOTYPE": lambda: "3/4"}),
    "MMSE": (58, 6, {"MMSCORE": whole(15, 30)}),
    "CDR": (25, 6, each("CDMEMORY CDORIENT CDJUDGE CDCOMMUN CDHOME CDCARE CDGLOBAL", whole(0, 2))),
    "ADAS": (16, 6, each("TOTSCORE TOTAL13", real(0, 70, 2))),
    "FAQ": (27, 6, {"FAQTOTAL": whole(0, 30)}),
    "NEUROBAT": (
        83,
        6,
        each(
            "LIMMTOTAL LDELTOTAL AVTOT1 AVTOT2 AVTOT3 AVTOT4 AVTOT5 AVDEL30MIN AVDELTOT CLOCKSCOR "
            "COPYSCOR DSPANFOR DSPANBAC DIGITSCOR CATANIMSC TRAASCOR TRABSCOR BNTTOTAL ANARTERR",
            whole(0, 15),
        ),
    ),
    "GDSCALE": (32, 6, {"GDTOTAL": whole(0, 15)}),
    "NPIQ": (40, 6, {"NPISCORE": whole(0, 15)}),
    "MEDHIST": (45, 1, each("MHPSYCH MH2NEURL MH3HEAD MH4CARD MH5RESP MH16SMOK", whole(0, 1))),
    "VITALS": (
        26,
        6,
        each("VSWEIGHT VSHEIGHT VSTEMP VSBPSYS VSBPDIA VSPULSE VSRESP", real(60, 180, 1))
        | each("VSWTUNIT VSHTUNIT VSTMPUNT", whole(1, 2)),
    ),
    "LABDATA": (131, 1, each([f"RCT{n}" for n in range(115)], real(0, 200, 1))),
    "URMC_LABDATA": (
        25,
        50,
        {"TestID": whole(1, 60)}
        | each("ResultValue ResultValueConv ResultValueSI", real(0, 99, 1)),
    ),
    "UPENNBIOMK_ROCHE_ELECSYS": (13, 2, CSF),
    "UPENNBIOMK_MASTER": (14, 2, CSF),
    "UCSFFSX7": (360, 5, FREESURFER | {"FIELD_STRENGTH": lambda: "3T"}),
    "UCSFFSX51": (380, 2, FREESURFER),
    "UCSFFSX": (370, 2, FREESURFER),
}


def visit(person, month):
    rid = 3000 + person
    return (
        rid,
        f"{person % 60:03d}_S_{rid}",
        date(2011, 1, 1) + timedelta(person % 900 + month * 30),
    )


def write_table(path, width, rows, columns):
    keys = ["PHASE", "PTID", "RID", "VISCODE", "VISCODE2", "EXAMDATE"]
    others = [f"OTHER_{n}" for n in range(width - len(keys) - len(columns))]
    with path.open("w", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow([*keys, *columns, *others])
        for person in range(PEOPLE):
            for month in MONTHS[:rows] if rows <= len(MONTHS) else [0] * rows:
                rid, ptid, day = visit(person, month)
                code = f"m{month:02d}" if month else "bl"
                values = [value() for value in columns.values()]
                filling = draw.choices(["", "-4", "1", "12.25", "2013-04-05"], k=len(others))
                writer.writerow(["ADNI2", ptid, rid, code, code, day, *values, *filling])


def write_images(root):
    voxels = np.ones((4, 4, 1), np.uint16)
    for person in range(PEOPLE):
        (original,) = write_dicom(root.parent / "slices" / str(person), voxels, tesla=3)
        for number, month in enumerate(MONTHS[:SCANNED]):
            _, ptid, day = visit(person, month)
            image = person * SCANNED + number + 1
            folder = root / "ADNI" / ptid / "MPRAGE" / f"{day}_09_30_12.0" / f"I{image}"
            folder.mkdir(parents=True)
            for n in range(SLICES):
                name = f"ADNI_{ptid}_MR_MPRAGE_br_raw_20120320092112123_{n}_S{image}_I{image}.dcm"
                os.link(original, f"{folder}/{name}")


def main(folder):
    download, study = folder / "download", folder / "study"
    if not download.exists():
        write_images(download)
        for name, table in TABLES.items():
            write_table(download / f"{name}_02Mar2026.csv", *table)
    shutil.rmtree(study, ignore_errors=True)
    measure(ALZFLOW, "init", study, "--adni", download)
    planning = ("run", study, "cohort", "--dry-run", "--quiet", "rules")
    commands = {
        "check": ("check", study),
        "index": ("run", study, "results/cohort/index.json"),
        READS_EVERY_IMAGE: planning,
        "any later plan": planning,
    }
    missed = False
    for name, arguments in commands.items():
        # The results of 10,000 scans may not fit on this disk, and check is right to say so.
        wall, cpu, megabytes, output = measure(ALZFLOW, *arguments, may_fail_with="Make room")
        found = (
            f"{PEOPLE} participants, {PEOPLE * len(MONTHS)} visits, {PEOPLE * SCANNED} with a T1"
        )
        if name == "check" and found not in output:
            sys.exit(output)
        print(f"{name}: {wall:.1f} s ({cpu:.1f} s of CPU), {megabytes:.0f} MB", flush=True)
        missed |= megabytes > TARGET_MB or (wall > TARGET_SECONDS and name != READS_EVERY_IMAGE)
    print(f"Target: {TARGET_SECONDS} s and {TARGET_MB} MB each, but no time for the first plan")
    return int(missed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()))
