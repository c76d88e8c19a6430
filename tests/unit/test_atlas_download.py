"""Fetching Brainnetome, from a server on this machine."""

import shutil
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
from alzflow.errors import InputError
from alzflow.imaging import atlas_catalogue
from alzflow.imaging.atlas_sources import read_built_in


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    folder = tmp_path / "mirror"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    monkeypatch.setattr(atlas_catalogue, "BRAINNETOME_URL", url)
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield folder
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("content", [None, b"another file"], ids=["absent", "changed"])
def test_a_failed_download_points_to_atlas_dir(mirror, content):
    if content:
        (mirror / atlas_catalogue.BRAINNETOME_IMAGE).write_bytes(content)
    with pytest.raises(InputError, match=r"could not be downloaded.*atlas_dir"):
        read_built_in("brainnetome")


def test_the_real_files_are_fetched_once(mirror, shared_data):
    for name in atlas_catalogue.BRAINNETOME_SHA256:
        shutil.copyfile(shared_data / "brainnetome" / name, mirror / name)
    assert len(read_built_in("brainnetome").regions) == 246
    shutil.rmtree(mirror)
    assert read_built_in("brainnetome").regions["name"].iloc[0] == "A8m_L"
