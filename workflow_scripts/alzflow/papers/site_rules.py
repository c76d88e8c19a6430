"""Who can take part when sites are held out. Light enough for `alzflow check` to import."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from alzflow.evaluation.sites import Sites
from alzflow.evaluation.tasks import Task
from alzflow.papers.classes import LeftOut, Person, Placement
from alzflow.papers.selection import Admission


def admitting(admission: Admission, sites: Sites) -> Admission:
    """Someone of unknown site could be from a held-out one, and so is left out."""

    def place(person: Person, task: Task, settings: Mapping[str, Any], protocol: str) -> Placement:
        placement = admission.place(person, task, settings, protocol)
        if isinstance(placement, str) and person.baseline.site is None:
            return LeftOut("no site at baseline, and sites are held out")
        return placement

    return replace(admission, place=place) if sites.hold_out else admission
