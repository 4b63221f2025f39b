"""Neither a bake nor Compare replaces or deletes a file that CamOn did not write."""

import shutil

import bpy
import pytest
from PIL import Image
from support import scenes
from support.bakes import SMALL, bake_here, configure
from support.faults import FIXTURES, files_in, open_yard

from camon_addon import api
from camon_addon.blender.impostors import launcher
from camon_addon.blender.impostors.job import Answer


def paint(path, size=(64, 64), colour="orange"):
    path.parent.mkdir(exist_ok=True)
    if path.suffix.lower() == ".png":
        Image.new("RGB", size, colour).save(path)
    else:
        path.write_text('{"mine": true}')


@pytest.fixture
def crate(scene):
    return configure(scenes.hero(name="Crate"), **SMALL, writes_frames=True, page_size="64")


@pytest.fixture
def rebake(tmp_path, monkeypatch):
    """Bakes Crate into `out`, with the fixtures' bake as the child's result."""

    def bake(meanwhile=lambda: None):
        def run(job):
            yield 0, "Rendering"
            for file in (FIXTURES / "out").glob("Crate*"):
                shutil.copy(file, job.folder)
            meanwhile()
            return Answer()

        monkeypatch.setattr(launcher, "run", run)
        api.bake_impostor("Crate", tmp_path / "out")

    return bake


@pytest.mark.parametrize(
    "name",
    [
        *("Crate_albedo.png", "crate_NORMAL.PNG", "Crate_orm_2.png", "Crate.impostor.json", "CRATE.impostor.json"),
        *("Crate_frames", "Crate_frames/albedo_f000_v003.png", "crate_frames/Albedo_f000_v000.png"),
    ],
)
def test_a_file_in_the_way_is_refused_before_any_work(name, crate, tmp_path, monkeypatch):
    monkeypatch.delattr(launcher, "run")
    paint(tmp_path / name)
    before = files_in(tmp_path)
    with pytest.raises(api.CamOnError, match=f"{name}', which is not from a CamOn bake. Move or rename it"):
        api.bake_impostor(crate, tmp_path)
    assert files_in(tmp_path) == before


def test_the_last_releases_bake_is_replaced_and_its_neighbours_are_kept(rebake, tmp_path):
    open_yard(tmp_path)
    for name in ("Crate_albedo_2048.png", "Crate_emission.png", "Crate_frames/albedo_f000_v000.png"):
        paint(tmp_path / "out" / name)
    before, page = files_in(tmp_path), tmp_path / "out/Crate_albedo.png"
    earlier = page.stat().st_ino
    rebake()
    assert files_in(tmp_path) == before and page.stat().st_ino != earlier


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_texture_that_has_taken_a_pages_place_is_kept(when, rebake, tmp_path):
    open_yard(tmp_path)
    page = tmp_path / "out/Crate_albedo.png"
    size = Image.open(page).size
    if when == "before":
        paint(page, size)
    with pytest.raises(api.CamOnError, match=r"Crate_albedo\.png', which is not from"):
        rebake(lambda: paint(page, size))
    assert Image.open(page).getpixel((0, 0)) == (255, 165, 0)


def test_only_our_own_stale_pages_and_frames_are_removed(crate, rebake, tmp_path):
    out = tmp_path / "out"
    bake_here(crate, out, page_size="64", cell=60, file_name="Crate")
    (out / "source.blend").unlink(), (out / "sheet.exr").unlink()
    (out / "it.impostor.json").rename(out / "Crate.impostor.json")
    (out / "it_frames").rename(out / "Crate_frames")
    mine = {"it_normal.png", "Crate_frames/albedo_f000_v001.png", "Crate_frames/albedo_f009_v000.png"}
    for name in mine:
        paint(out / name)
    configure(bpy.data.objects["Crate"], writes_frames=False)
    rebake()
    fresh = {file.name for file in (FIXTURES / "out").glob("Crate*")}
    assert files_in(out).keys() == mine | fresh | {"Crate_frames"}


@pytest.mark.parametrize(("name", "colour"), [("Crate_compare.png", "orange"), ("crate_Compare.png", "black")])
def test_compare_refuses_to_replace_another_picture(name, colour, tmp_path, monkeypatch):
    open_yard(tmp_path)
    monkeypatch.delattr(launcher, "run")
    paint(tmp_path / "out" / name, (96, 96), colour)
    with pytest.raises(api.CamOnError, match=f"{name}', which is not its picture"):
        api.compare_impostor("Crate")
