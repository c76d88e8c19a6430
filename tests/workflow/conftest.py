import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from harness import QUICK, USUAL, Project, environment, snapshot

# Whatever could make a path or a name into a command, a wildcard or another folder.
HOSTILE_FOLDER = 'it\'s a "study" $(touch PWNED) {x} [1] é'
NAMES = ["p1", "p2", "p3", "../p 4", "$(touch PWNED) {p5}", 'Zoë\'s "6"']


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """Six simulated heads and an unreadable file, taken once through the whole workflow."""
    from phantoms import write_head

    project = Project(tmp_path_factory.mktemp("finished") / HOSTILE_FOLDER)
    project.input.mkdir(parents=True)
    rows = []
    for number, name in enumerate([*NAMES, "broken"]):
        ill = number % 2 == 1
        scan = project.input / f"scan {number} {{a}} 'é' $(touch PWNED).nii.gz"
        if name == "broken":
            scan.write_bytes(b"not an image")
        else:
            write_head(scan, seed=number, atrophy=0.5 * ill)
        diagnosis = "ill $(touch PWNED)" if ill else "control"
        rows.append(
            {"participant": name, "diagnosis": diagnosis, "t1": scan.name, "tau": number + 0.5}
        )
    project.write_sheet(rows)
    cohort = {"sheet": "../input/people.csv", "blocks": {"csf": ["tau"]}}
    project.configure(cohort=cohort, imaging={"resolution_mm": 4}, **QUICK)

    temporary = tmp_path_factory.mktemp("temporary")
    input_before = snapshot(project.input)
    for path in [*project.input.iterdir(), project.input]:
        path.chmod(0o555)
    output = project.run(*USUAL, env=environment(TMPDIR=temporary), cwd=project.root)
    for path in [*project.input.iterdir(), project.input]:
        path.chmod(0o755)
    return SimpleNamespace(
        project=project, output=output, temporary=temporary, input_before=input_before, names=NAMES
    )


@pytest.fixture
def project(finished, tmp_path):
    """A copy of the finished study and its input, for a test to change."""
    shutil.copytree(finished.project.root, tmp_path / "copy")
    yield Project(tmp_path / "copy")
    shutil.rmtree(tmp_path / "copy")


@pytest.fixture
def tables(tmp_path):
    """A simulated cohort without scans, not yet run, whose diagnoses are the numbers 1 and 0."""
    noise = np.random.default_rng(0).normal(size=(24, 3))
    project = Project(tmp_path)
    project.write_sheet(
        [
            {"participant": f"{number:03d}", "diagnosis": number % 2}
            | {f"marker{k}": value + 4 * (number % 2) for k, value in enumerate(values)}
            for number, values in enumerate(noise)
        ]
    )
    cohort = {"sheet": "../input/people.csv", "blocks": {"csf": ["marker*"]}}
    project.configure(cohort=cohort, **QUICK)
    project.configure(xiao2017={"blocks": ["csf"]})
    return project
