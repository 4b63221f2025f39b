"""Audit and placement see as a game draws: through glass and culled faces, and whichever way a room's faces look."""

import pytest
from support import materials, scenes

from camon_addon import api


def test_a_room_that_is_one_cube_audits_the_same_with_its_faces_in_or_out(scene):
    room = scenes.box("Room", (6, 6, 4.5), (0, 0, 2.25))
    scenes.box("Shelf", (1.2, 1.2, 0.1), (2.3, 2.3, 2.2))
    scenes.hero()
    api.place_cameras("Hero")
    outwards = api.audit_level("Hero")
    room.data.flip_normals()
    inwards = api.audit_level("Hero")
    assert outwards.good_share == inwards.good_share > 0.9
    assert (outwards.areas, outwards.unreached_area) == (inwards.areas, inwards.unreached_area)


@pytest.fixture
def veil(scene):
    """A box round each placed camera."""
    scenes.floor(4)
    scenes.hero()
    cameras = api.place_cameras("Hero").cameras
    assert api.audit_level("Hero").good_share > 0.99

    def add(material):
        for camera in cameras:
            box = scenes.box("Veil", (0.4, 0.4, 0.4), camera.location)
            box.data.flip_normals()  # so that the camera is not inside a solid
            box.data.materials.append(material)
        return api.audit_level("Hero")

    return add


@pytest.mark.parametrize(("alpha", "share"), [(0.1, 1), (0.5, 0)])
def test_the_audit_sees_through_what_is_clear_enough(veil, alpha, share):
    audit = veil(materials.constant_alpha(alpha))
    assert audit.good_share == pytest.approx(share, abs=0.01)
    assert any("Veil" in problem.message for problem in audit.problems) == (share == 0)


def test_the_audit_notes_a_material_that_it_cannot_read(scene, veil):
    nodes = materials.Nodes("Smoke")
    audit = veil(nodes.with_inputs(Alpha=nodes.add("TexNoise")))
    assert audit.good_share == 0
    assert "'Smoke'" in audit.notes[0]
    assert tuple(scene.camon.level.floor.heat_map["notes"]) == audit.notes  # for the panel


@pytest.mark.parametrize("is_glass", [False, True])
def test_one_placed_camera_sees_both_sides_of_a_glass_partition(scene, is_glass):
    scenes.box("Floor", (4, 7, 0.2), (0, 0, -0.1))
    scenes.hero((0, -2, 0))
    partition = scenes.box("Partition", (2.8, 0.1, 30), (-0.6, 0, 15))
    wing = scenes.box("Wing", (0.1, 4, 30), (0.8, 0, 15))
    for wall in (partition, wing) if is_glass else ():
        wall.data.materials.append(materials.glass())
    assert (len(api.place_cameras("Hero").cameras) == 1) == is_glass
