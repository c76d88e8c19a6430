"""`alzflow check`, and the planning of a run, on a made-up download of ADNI's full size.

The tables are as wide as ADNI's. Every slice is a link to one tiny DICOM file.
The rerun finds empty files in place of the results, and Snakemake's real records of them.
"""

import argparse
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

PEOPLE, MONTHS, SCANNED, SLICES, PET_SLICES = 2500, (0, 6, 12, 24, 36, 48), 4, 176, 96
# Seconds and megabytes.
CHECKING, PLANNING = (30, 1000), (60, 2000)
# A packaged atlas, so that nothing is downloaded.
SETTINGS = "gupta2019: {blocks: [gm_aal, pet_aal, csf, apoe]}\n"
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


def write_table(path, people, width, rows, columns):
    keys = ["PHASE", "PTID", "RID", "VISCODE", "VISCODE2", "EXAMDATE"]
    others = [f"OTHER_{n}" for n in range(width - len(keys) - len(columns))]
    with path.open("w", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow([*keys, *columns, *others])
        for person in range(people):
            for month in MONTHS[:rows] if rows <= len(MONTHS) else [0] * rows:
                rid, ptid, day = visit(person, month)
                code = f"m{month:02d}" if month else "bl"
                values = [value() for value in columns.values()]
                filling = draw.choices(["", "-4", "1", "12.25", "2013-04-05"], k=len(others))
                writer.writerow(["ADNI2", ptid, rid, code, code, day, *values, *filling])


def write_series(folder, original, slices):
    image = folder.name[1:]
    ptid, description = folder.parts[-4:-2]
    folder.mkdir(parents=True)
    for n in range(slices):
        name = f"ADNI_{ptid}_{description}_br_raw_20120320092112123_{n}_S{image}_I{image}.dcm"
        os.link(original, f"{folder}/{name}")


def write_images(root, people):
    """Four T1s of everybody, and a baseline PET of every second person."""
    voxels = np.ones((4, 4, 1), np.uint16)
    for person in range(people):
        (original,) = write_dicom(root.parent / "slices" / str(person), voxels, tesla=3)
        series = [("MPRAGE", month, SLICES) for month in MONTHS[:SCANNED]]
        series += [("ADNI_Brain_PET__Raw_FDG", 0, PET_SLICES)] * (person % 2)
        for number, (description, month, slices) in enumerate(series):
            _, ptid, day = visit(person, month)
            image = f"I{person * (SCANNED + 1) + number + 1}"
            folder = root / "ADNI" / ptid / description / f"{day}_09_30_12.0" / image
            write_series(folder, original, slices)


def main(folder, people):
    download, study = folder / "download", folder / "study"
    if not download.exists():
        write_images(download, people)
        for name, table in TABLES.items():
            write_table(download / f"{name}_02Mar2026.csv", people, *table)
    shutil.rmtree(study, ignore_errors=True)
    measure(ALZFLOW, "init", study, "--adni", download)
    with (study / "config.yaml").open("a") as config:
        config.write(SETTINGS)
    missed = []

    def timed(name, limits, expected, *arguments):
        # The results of 10,000 scans may not fit on this disk, and check is right to say so.
        wall, cpu, megabytes, output = measure(ALZFLOW, *arguments, may_fail_with="Make room")
        if expected not in output:
            sys.exit(output)
        seconds, most = limits
        print(
            f"{name}: {wall:.1f} s ({cpu:.1f} s of CPU), {megabytes:.0f} MB; "
            f"target {seconds} s, {most} MB",
            flush=True,
        )
        missed.append(wall > seconds or megabytes > most)
        return output

    found = f"{people} participants, {people * len(MONTHS)} visits, {people * SCANNED} with a T1"
    timed("check", CHECKING, found, "check", study)
    timed("index", CHECKING, "Done", "run", study, "results/cohort/index.json")
    planning = ("follow_up", "run", study, "--dry-run", "--quiet", "rules")
    timed("first plan, which reads every image that it needs", PLANNING, *planning)
    output = timed("any later plan", PLANNING, *planning)
    print(output[output.rindex("Job stats:") :].partition("\n\n")[0])
    measure(sys.executable, Path(__file__).with_name("pretended_run.py"), study)
    timed("rerun with nothing to do", PLANNING, "Everything is up to date", "run", study)
    return int(any(missed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="keeps the download for the next run")
    parser.add_argument("--people", type=int, default=PEOPLE)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(options.folder or scratch).resolve(), options.people))
