"""Third Person: an orbit camera that suits the player's size, as the level's default camera."""

import math

from bpy.types import Object, ViewLayer

from ...core.errors import CamOnError
from ...core.progress import Work
from ...levels import model
from ...levels.level_file import scaled
from ...levels.vectors import add, basis, yaw_and_pitch
from ..data.narrowing import camera_data
from ..data.versions import stamp
from ..properties.access import part_settings, scene_of
from ..properties.part_roles import NO_PLAYER
from ..properties.scene_checks import check_scene
from . import creating
from .reading.parts import Part
from .reading.reader import read_scene
from .reading.recording import followed_by
from .settings_transfer import fill_group

USUAL_RADIUS = 0.9  # metres, of the player whom the defaults suit
PITCH = math.radians(-15)


def add_third_person(view_layer: ViewLayer, player: Object | None = None) -> Work[Object]:
    """Return the camera. It starts behind the player, who is taken to face its own -Y."""
    check_scene(scene := scene_of(view_layer))
    reading = yield from read_scene(view_layer, player)
    if not reading.layout.player:
        raise CamOnError(NO_PLAYER)
    if (default := reading.layout.default_camera) and default.part.settings.camera.kind == "ORBIT":
        raise CamOnError(f"{default.part.obj.name!r} is the third-person camera already. Edit it, or delete it first.")
    target, obj = reading.player, reading.layout.player.part.obj
    side = reading.recording.rest.world(Part(followed_by(obj)[0] or obj))[:3, 0]
    yaw = yaw_and_pitch((side[1], -side[0], 0.0))[0]
    size = max(target.radius, 1e-3) / USUAL_RADIUS / reading.metres
    orbit, walls = scaled(model.Orbit(), size), scaled(model.Walls(avoids=True), size)
    middle = [part / reading.metres for part in add(target.position, target.offset)]
    eye = add((middle[0], middle[1], middle[2]), basis(yaw, PITCH)[2], -orbit.distance)
    with reading.layout.editing():
        camera = creating.new_camera(scene, "Third Person", "ORBIT", eye, middle)
        creating.set_up_orbit(camera, scene)
        camera_data(camera).clip_start = 0.1 * size
        fill_group(part_settings(camera).camera.orbit, orbit, lambda _: None)
        fill_group(part_settings(camera).camera.walls, walls, lambda _: None)
        settings = stamp(reading.layout.settings)
        settings.default_camera, settings.player, settings.is_checked = camera, obj, False
        settings.problems.clear()
    return camera
