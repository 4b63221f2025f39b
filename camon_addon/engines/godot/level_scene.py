"""The scene that plays a level: scenery, light, a character to walk with, the camera and its director."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...floors.model import Walker
from ...geometry.arrays import Floats
from ...levels.vectors import Vec, basis
from .crowds import Crowd, add_crowds
from .scene_text import GodotCode, SceneText, call, transform

LEVEL_FILE, SCENERY_FILE, PLAYER_FILE, SCENE_FILE = "level.camon.json", "scenery.glb", "player.glb", "level.tscn"
CUTS_FILE = "level.cuts.json"
RUNTIME = "res://addons/camon"
# In player heights: the speed a second, gravity a second squared, and the fall below the scenery before a respawn.
SPEED, GRAVITY, FALL = 2.2, 11.0, 5.0
SIDES = 12  # of the player's collision shape
FILL_LIGHTS = (("Fill", 0.0, -0.9, 0.3), ("Back", 2.9, -0.2, 0.1))  # yaw from the sun's, pitch and energy
USUAL_LIGHT, USUAL_HEIGHT = (0.4, 0.5, -0.75), 1.8


class Player(NamedTuple):
    """The character's size and start, in metres and radians, with Blender's axes."""

    walker: Walker
    feet: Vec
    heading: float  # 0 faces -Y
    origin_height: float  # of the player's object, above the feet
    has_model: bool


class LevelBackdrop(NamedTuple):
    """What the scene needs to know of the scenery."""

    light: Vec  # the way the sun shines
    crowds: Sequence[Crowd]
    lowest: float = 0.0


def pose_matrix(position: Vec = (0, 0, 0), yaw: float = 0.0, pitch: float = 0.0) -> Floats:
    matrix = np.eye(4)
    right, up, forward = basis(yaw, pitch)
    matrix[:3] = np.column_stack([right, forward, up, position])
    return matrix


def level_scene(folder: str, player: Player, backdrop: LevelBackdrop) -> str:
    """Return the text of level.tscn. `folder` is where the level's files are, from res:// on."""
    scene = _scenery(folder, backdrop, player.walker.height)
    _add_player(scene, folder, player, backdrop.lowest)
    scene.node("Camera", "Camera3D", current=True)
    links = {"player": "../Player/Figure/Origin", "camera": "../Camera", "level_root": ".."}
    script = _script(scene, "director/camon_director.gd")
    scene.node("Director", "Node", links, script=script, level_file=f"{folder}/{LEVEL_FILE}")
    links = {"director": "../Director", "scenery": "../Scenery"}
    scene.node("Timeline", "Node", links, script=_script(scene, "walking/timeline.gd"))
    script = _script(scene, "director/camon_overlay.gd")
    scene.node("Overlay", "Node3D", {"director": "../Director"}, visible=False, script=script)
    return scene.text()


def viewing_scene(folder: str, backdrop: LevelBackdrop, camera: Floats, vertical_fov: float) -> str:
    """Return the text of level.tscn for a file that has impostors and no level: scenery, and a camera that stays."""
    scene = _scenery(folder, backdrop, USUAL_HEIGHT)
    scene.node("Camera", "Camera3D", transform=transform(camera), current=True, fov=math.degrees(vertical_fov))
    return scene.text()


def _scenery(folder: str, backdrop: LevelBackdrop, player_height: float) -> SceneText:
    scene = SceneText()
    scene.node("Level", "Node3D")
    _add_light(scene, backdrop.light, player_height)
    scenery = scene.external("PackedScene", f"{folder}/{SCENERY_FILE}")
    scene.node("Scenery", scenery, script=_script(scene, "walking/solid.gd"))
    if backdrop.crowds:
        add_crowds(scene, folder, _script(scene, "impostors/camon_crowd.gd"), backdrop.crowds)
    return scene


def _script(scene: SceneText, path: str) -> GodotCode:
    return scene.external("Script", f"{RUNTIME}/{path}")


def _add_light(scene: SceneText, light: Vec, player_height: float) -> None:
    """Add a sky, a sun and fill lights. Those cast no shadows, so that a closed room's walls can be told apart."""
    surroundings = scene.internal(
        "Environment",
        background_mode=1,
        background_color=call("Color", 0.62, 0.74, 0.9, 1),
        ambient_light_source=2,
        ambient_light_color=call("Color", 0.9, 0.94, 1, 1),
        ambient_light_energy=0.15,
    )
    scene.node("Surroundings", "WorldEnvironment", environment=surroundings)
    yaw, pitch = math.atan2(-light[0], light[1]), math.atan2(light[2], math.hypot(*light[:2]))
    scene.node(
        "Sun",
        "DirectionalLight3D",
        transform=transform(pose_matrix(yaw=yaw, pitch=pitch)),
        light_energy=0.16,
        shadow_enabled=True,
        directional_shadow_max_distance=40 * player_height,
    )
    for name, turn, slope, energy in FILL_LIGHTS:
        shining = transform(pose_matrix(yaw=yaw + turn, pitch=slope))
        scene.node(name, "DirectionalLight3D", transform=shining, light_energy=energy, light_specular=0.0)


def _add_player(scene: SceneText, folder: str, player: Player, lowest: float) -> None:
    walker = player.walker
    height, gravity = walker.height, GRAVITY * walker.height
    flight = 2 * math.sqrt(2 * walker.jump_height / gravity)
    speed = SPEED * height
    if flight and walker.jump_reach > speed * flight:  # a longer jump, at the same height and speed
        gravity *= (speed * flight / walker.jump_reach) ** 2
    scene.node(
        "Player",
        "CharacterBody3D",
        {"director": "../Director", "figure": "Figure"},
        transform=transform(pose_matrix(player.feet)),
        floor_max_angle=walker.slope,
        floor_snap_length=1.1 * walker.step,
        script=_script(scene, "walking/walker.gd"),
        height=height,
        speed=speed,
        step_height=walker.step,
        jump_height=walker.jump_height,
        gravity=gravity,
        longest_fall=max(player.feet[2] - lowest, 0.0) + FALL * height,
    )
    scene.node("Player/Body", "CollisionShape3D", shape=_prism(scene, walker.radius, height))
    scene.node("Player/Figure", "Node3D", transform=transform(pose_matrix(yaw=player.heading)))
    scene.node("Player/Figure/Origin", "Marker3D", transform=transform(pose_matrix((0, 0, player.origin_height))))
    scene.node("Player/Figure/Model", scene.external("PackedScene", f"{folder}/{PLAYER_FILE}"))
    if not player.has_model:
        capsule = scene.internal("CapsuleMesh", radius=min(walker.radius, height / 2), height=height)
        scene.node("Player/Figure/Capsule", "MeshInstance3D", position=call("Vector3", 0, height / 2, 0), mesh=capsule)


def _prism(scene: SceneText, radius: float, height: float) -> GodotCode:
    """Add the player's collision shape. A capsule slips off steps, and so does Godot Physics' own cylinder."""
    turns = [math.tau * (side + 0.5) / SIDES for side in range(SIDES)]
    corners = [(radius * math.cos(turn), y, radius * math.sin(turn)) for y in (0.0, height) for turn in turns]
    return scene.internal("ConvexPolygonShape3D", points=call("PackedVector3Array", *np.ravel(corners).tolist()))
