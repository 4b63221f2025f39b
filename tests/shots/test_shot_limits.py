"""Past a limit, a solve refuses before it has spent much time or memory."""

import pytest
from support.capped import refusal

INSTANCES = """
hero, _ = scenes.stage()
bpy.ops.mesh.primitive_grid_add(x_subdivisions={side}, y_subdivisions={side}, size=8)
field = bpy.context.object
field.instance_type = "VERTS"
bpy.ops.mesh.primitive_ico_sphere_add(subdivisions={detail}, radius=0.01)
bpy.context.object.parent = field
"""


def test_too_many_triangles_within_reach_are_refused():
    message = refusal(INSTANCES.format(side=100, detail=6) + "api.solve_camera(hero, frames=(1, 5))")
    assert "up to 40,000,000" in message and "'Grid'" in message and "Ignore" in message


@pytest.mark.slow
def test_too_many_movers_are_refused():
    moving = (
        "scenes.animate(field, 'location', {1: (0, 0, 0), 9: (0, 0, 1)})\napi.solve_camera(hero, frames=(1, 90_000))"
    )
    assert "each moving object and instance" in refusal(INSTANCES.format(side=300, detail=1) + moving)


def test_too_many_subjects_or_frames_are_refused():
    script = """
    try:
        api.solve_camera(scenes.stage()[0], frames=(1, 1_000_000))
    except api.CamOnError as error:
        assert "100" in str(error)
        api.solve_camera([scenes.hero((x, 0, 0), f"Extra {x}") for x in range(60)])
    """
    assert "has 60 subjects, and CamOn takes up to 50" in refusal(script)
