"""What a paper's `analysis.plan` is asked, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from alzflow.evaluation.engine import Model
from alzflow.evaluation.folds import Fold, make_folds, make_site_folds
from alzflow.evaluation.sites import Sites
from alzflow.papers.sample import Sample

if TYPE_CHECKING:
    import nibabel as nib


class Unsupported(Exception):
    """A paper's method cannot take this task, which is then skipped. The message says why."""


@dataclass(frozen=True)
class Request:
    """`folds` and `repeats` are the nested protocol's. `quick` asks for the headline model
    alone, in one repeat."""

    sample: Sample
    protocol: str
    settings: Mapping[str, Any]
    folds: int
    repeats: int
    seed: int
    quick: bool = False
    sites: Sites = field(default_factory=Sites)

    def require_enough_people(self) -> None:
        if shortfall := self.sample.task.shortfall(self.sample.counts, self.folds):
            raise Unsupported(shortfall)

    def outer_folds(self) -> list[Fold]:
        """The nested protocol's, which are the same for every method."""
        people = self.sample.participants, self.sample.labels
        if not self.sites.hold_out:
            return make_folds(*people, self.folds, self.repeats, self.seed)
        sites = self.sample.visits["site"].to_numpy(str)
        if folds := make_site_folds(*people, sites, self.folds, self.seed):
            return folds
        raise Unsupported(
            f"the sites ({len(set(sites))}) could not be dealt into two folds that each hold "
            "every class"
        )


@dataclass(frozen=True)
class Experiment:
    models: list[Model]
    folds: list[Fold]


@dataclass(frozen=True)
class Findings:
    """What tables and figures need beyond the predictions. None of it names a participant."""

    details: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    images: dict[str, "nib.Nifti1Image"] = field(default_factory=dict)


# By a model's features and name, what its `watch` returned in each fold.
Watched = Mapping[tuple[str, str], list[Any]]


@dataclass(frozen=True)
class Plan:
    """`findings` is called once the experiments have run, perhaps in other jobs."""

    experiments: list[Experiment]
    findings: Callable[[Watched], Findings] = lambda _: Findings({})
