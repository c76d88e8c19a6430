"""Small ADNI tables, typed out. Every identifier, date and value is invented."""

from textwrap import dedent

from alzflow.cohort.build import build_index

DXSUM = """
    PHASE,PTID,RID,VISCODE,VISCODE2,EXAMDATE,DIAGNOSIS
    ADNI1,011_S_0002,2,bl,bl,2006-01-20,1
    ADNI1,011_S_0002,2,m12,m12,2007-01-20,2
    ADNI2,123_S_4567,4567,v03,bl,2012-03-15,2
    ADNI4,941_S_10002,10002,4_bl,bl,2024-05-14,3
"""
EARLY, MIDDLE, LATE = "011_S_0002", "123_S_4567", "941_S_10002"


def write_tables(folder, **tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        if text is not None:
            (folder / f"{name}.csv").write_text(dedent(text).lstrip("\n"), encoding="utf-8")


def read(study, settings=None, **tables):
    """The index of these tables, and of `DXSUM` unless it is replaced or None."""
    write_tables(study / "download", **{"DXSUM": DXSUM} | tables)
    return build_index({"adni": "download"} | (settings or {}), study)


def field(index, name):
    values = {(visit.participant, visit.month): getattr(visit, name) for visit in index.visits}
    return {key: value for key, value in values.items() if value is not None}


def feature(index, block, name):
    values = zip(index.visits, index.blocks[block][name], strict=True)
    return {(v.participant, v.month): value for v, value in values if value is not None}


def causes(index):
    return {(e.participant, e.month): e.cause for e in index.exclusions}
