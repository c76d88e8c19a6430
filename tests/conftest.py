from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the open data sets in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def template_folder(tmp_path_factory):
    from alzflow.steps import template

    folder = tmp_path_factory.mktemp("template")
    template.run(folder, folder / "description.json")
    return folder
