"""What `alzflow check` says of atlases. It reads them as their jobs will."""

from collections.abc import Iterator
from pathlib import Path

from alzflow.errors import InputError
from alzflow.imaging.atlas_catalogue import BRAINNETOME_SHA256, BRAINNETOME_URL
from alzflow.settings.load import Settings
from alzflow.workflow import brainnetome, targets
from alzflow.workflow.invocation import Source
from alzflow.workflow.plan import Plan
from alzflow.workflow.sources import custom_atlas


def custom_atlas_problems(settings: Settings, study: Path) -> Iterator[str]:
    for name in settings["custom_atlases"]:
        entry = custom_atlas(settings, name) or {}
        files = {key: study / item.path for key, item in entry.items() if isinstance(item, Source)}
        missing = [key for key, path in files.items() if not path.is_file()]
        for key in missing:
            yield (
                f"`custom_atlases: {name}: {key}`: {files[key]} is not a file. "
                "Paths start from the study folder."
            )
        if not missing:
            from alzflow.imaging.custom_atlas import read_custom

            try:
                read_custom(entry | files)
            except InputError as error:
                yield str(error)


def atlas_dir_problems(plan: Plan, study: Path) -> Iterator[str]:
    folder = plan.settings["atlas_dir"]
    if (
        folder
        and _needs_brainnetome(plan, study)
        and (problem := brainnetome.obtain(folder, study))
    ):
        yield problem


def downloads(plan: Plan, study: Path) -> Iterator[str]:
    if not plan.settings["atlas_dir"] and _needs_brainnetome(plan, study):
        yield "\nThe Brainnetome atlas has to be downloaded. Without a network, put these files"
        yield "in a folder and name it as `atlas_dir`:"
        yield from (f"  {BRAINNETOME_URL}{name}" for name in BRAINNETOME_SHA256)


def _needs_brainnetome(plan: Plan, study: Path) -> bool:
    return brainnetome.is_lacking(targets.blocks(plan, {"all"}), study)
