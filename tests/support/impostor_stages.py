"""What `impostor_pictures.gd` is asked to render: a camera, and things with their properties."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from camon_addon.geometry.arrays import unit
from camon_addon.impostors.views import axes_of
from support.impostor_models import DIRECTIONS, DISTANCE, frames_for

FRONT, RAISED = (0, 0, 1), (0.3, 0.6, 1)
OBLIQUE = (3**0.5, 0, 1)  # a baked view in which the walk's two strides differ
SUNS = {"east": (1, 0.5, 0.3), "west": (-1, 0.5, -0.3)}
SHADING_SUNS = {"front": (-0.5, 0.4, 1), "side": (-1, 0.6, 0), "behind": (0.3, 0.9, -1)}
SHARES = (0, 0.25, 0.5, 0.75, 1)
SWITCH, RED = 10.0, {"colour": "ff4040"}
FLAT_SHADER = "shader_type spatial; void fragment() { ALBEDO = vec3(0.5); }"


def placed(at=(0, 0, 0), turn=(0, 0, 0), scale=1):
    return {"pose": np.column_stack([Rotation.from_euler("xyz", turn, degrees=True).as_matrix() * scale, at]).tolist()}


def looking(direction, at, distance):
    axes = axes_of(unit(np.array([direction], dtype=float)))[0]
    return np.column_stack([axes.T, np.array(at) + distance * axes[2]]).tolist()


def stage(things, direction=FRONT, at=(0, 1, 0), width=3.2, size=64, distance=DISTANCE, is_flat=False, **more):
    lens = {"width": width} if is_flat else {"fov": math.degrees(2 * math.atan(width / 2 / distance))}
    return {"size": size, "camera": {"pose": looking(direction, at, distance), **lens}, "things": things, **more}


def sun(direction=SUNS["east"], **properties):
    pose = {"pose": looking(direction, (0, 0, 0), 0)}
    return {"kind": "DirectionalLight3D", "set": {"transform": pose, **properties}}


def mesh(model, clip=None, time=0.0, **properties):
    playing = {"clip": clip, "time": time} if clip else {}
    return {"kind": f"res://{model}/it.glb", "id": "mesh", "set": properties, **playing}


def card(model, kind="impostor", calls=(), **properties):
    file = f"res://{model}/it.impostor.json"
    return {"kind": kind, "id": "card", "set": {"file": file, "playing": False, **properties}, "calls": calls}


def both(name, model, others, clip=None, time=0.0, transform=None, **view):
    """The same stage with the mesh, and with the card."""
    transform = transform or placed()
    yield f"{name} mesh", stage([mesh(model, clip, time, transform=transform), *others], **view)
    yield f"{name} card", stage([card(model, clip=clip or "", time=time, transform=transform), *others], **view)


def all_round(model, impostor, distance=DISTANCE):
    """Blender's Compare has the same cameras."""
    clip = impostor.clips[0]
    view = {"at": impostor.centre, "width": impostor.world_size, "size": impostor.cell, "distance": distance}
    for number, (direction, frame) in enumerate(zip(DIRECTIONS, frames_for(impostor), strict=True)):
        for side, towards_sun in SUNS.items():
            name, playing = f"{model} {number} {side}", clip.name if clip.frames > 1 else None
            yield from both(name, model, [sun(towards_sun)], playing, frame / clip.rate, direction=direction, **view)


def placements():
    turned = placed((5, -1, 2), (20, 130, 10), (1.5, 2, 1))
    view = {"at": (5, 1.3, 2.3), "width": 7, "direction": RAISED}
    yield from both("turned", "hemi", [sun()], transform=turned, **view)
    # Godot lights a flipped two-sided mesh from behind, so the card is compared with a picture to be flipped.
    yield "flipped card", stage([card("hemi", transform=placed(scale=(-1, 1, 1))), sun((1, 0.5, 0.3))], (0, 0.5, 1))
    yield "flipped mesh", stage([mesh("hemi"), sun((-1, 0.5, 0.3))], (0, 0.5, 1))
    yield from both("facing aside", "turned", [sun()])
    yield "facing aside mesh turned", stage([mesh("turned", transform=placed(turn=(0, -90, 0))), sun()])
    yield "facing aside crowd", stage([card("turned", "crowd", transforms=[placed()]), sun()])
    yield from both("below", "octa", [sun((1, -1, 0))], direction=(0.5, -0.8, -0.4))
    # Only parallel rays see the front of something this far to the side of so near a camera.
    yield from both("flat", "hemi", [sun()], at=(4, 1, 0), width=12, size=192, distance=3, is_flat=True)
    yield from both("edge", "hemi", [sun()], at=(2.1, 1, 0))
    yield from both("far", "hemi", [sun()], size=16)
    yield from both("lamp", "lamp", [sun()])
    yield "lamp lit", stage([card("lamp", unshaded=True), sun(SUNS["west"])])
    yield "lamp lit in the dark", stage([card("lamp", unshaded=True)])
    for name, direction in {"noon": (0, 1, 0.1), "night": (0, -1, 0.1)}.items():
        yield f"plain {name}", stage([card("plain"), sun(direction)])
    for name, turn in {"before": 44, "after": 46}.items():  # round the middle between two views
        direction = (math.sin(math.radians(turn)), 0, math.cos(math.radians(turn)))
        for blends in (False, True):
            things = [card("ring", time=0.25, unshaded=True, blend_views=blends)]
            yield f"{name} {blends}", stage(things, direction, is_flat=True)


def shadows():
    ground = {"kind": "CSGBox3D", "set": {"transform": placed((0, -0.5, 0), scale=(30, 1, 30))}}
    view = {"direction": (0.2, 0.8, 1), "at": (-1, 0.5, 0), "width": 7, "size": 128}
    lamp = {"transform": placed((4, 6, 1)), "omni_range": 30, "light_energy": 5}
    for casts in (False, True):
        yield from both(f"sun {casts}", "hemi", [ground, sun((1, 0.9, 0.3), shadow_enabled=casts)], **view)
        bulb = {"kind": "OmniLight3D", "set": lamp | {"shadow_enabled": casts}}
        yield from both(f"bulb {casts}", "hemi", [ground, bulb], **view)
    yield from both("aloft", "hemi", [], **view)


def animation():
    for clip, times in {"Walk": (0, 0.25, 0.75, 1.25, -0.25), "Bow": (0, 0.5, 1, 7)}.items():
        for time in times:
            yield from both(f"{clip} {time}", "ring", [sun()], clip, time, direction=OBLIQUE, is_flat=True)
    yield "playing", stage([card("ring", playing=True)], reads=[["card", "time"]])
    player = {"node": "mesh", "path": "AnimationPlayer"}
    things = [mesh("ring", "Bow", 0.5, visible=False), card("ring", animation_player=player), sun()]
    yield "following", stage(things, OBLIQUE, is_flat=True)


def swaps(impostor):
    """The card is unshaded and the mesh is in the dark, so each pixel tells which it shows."""

    def at(distance, model=None, **properties):
        swapping = {"mesh": {"node": "mesh"}, "switch_distance": SWITCH, "fade_width": 0.2, "unshaded": True}
        things = [model or mesh("hemi"), card("hemi", **swapping | properties)]
        reads = [["mesh", "visible"]]
        return stage(things, at=impostor.centre, distance=distance, is_flat=True, reads=reads)

    for share in SHARES:
        yield f"swap {share}", at(SWITCH * (1 - 0.2 * share) + 0.01 * ((share == 0) - (share == 1)))
    for name, (first, last) in {"out": (5, 12), "in": (12, 5)}.items():
        yield f"swap {name}", at(last) | {"earlier_poses": [looking(FRONT, impostor.centre, d) for d in (first, 9)]}
    yield "swap only mesh", at(9, layers=0)
    yield "swap only card", at(9, mesh("hemi", transform=placed((0, 90, 0))))
    for share in (0, 0.5):
        sunny = at(SWITCH * (1 - 0.2 * share), unshaded=False)
        sunny["things"].append(sun((0.3, 0.6, 1), shadow_enabled=True))
        yield f"swap in the sun {share}", sunny
    yield "swap shader", at(9.5, mesh("hemi") | {"shader": FLAT_SHADER})
    for name, texels in {"near": 0.75, "far": 1.05}.items():
        automatic = at(DISTANCE, switch_distance=0)
        yield f"automatic {name}", automatic | stage(automatic["things"], width=64 * impostor.texel * texels)


def crowds():
    """Four in a row, each seen as in `animation`."""
    row = [placed((x, 0, 0), (0, -60, 0)) for x in (-4.8, -1.6, 1.6, 4.8)]
    view = {"width": 12.8, "size": 256, "is_flat": True}
    members = {"clips": ["Walk", "Walk", "Walk", "Bow"], "phases": [0.75, 0, 0.5, 0.2], "time": 0.25}
    yield "crowd", stage([card("ring", "crowd", transforms=row, **members), sun()], **view)
    tinted = card("ring", "crowd", transforms=row, tints=[RED, {"colour": "ffffff"}], **members)
    yield "crowd tinted", stage([tinted, sun()], **view)
    yield "crowd spread", stage([card("ring", "crowd", transforms=row), sun()], **view)
    calls = [["play_member", 0, "Bow"], ["play_member", 1, "Bow", 0.4], ["tint_member", 2, RED]]
    calls += [["move_member", 3, placed((0, 50, 0))]]
    yield "crowd changed", stage([card("ring", "crowd", calls, transforms=row, time=36001.25), sun()], **view)


def with_depth(impostor):
    view = {"at": impostor.centre, "width": impostor.world_size, "size": impostor.cell}
    for number, direction in enumerate(DIRECTIONS):
        yield f"cheap {number}", stage([card("deep", use_depth=False), sun()], direction, **view)
    for name, direction in SHADING_SUNS.items():
        yield from both(f"shaded {name}", "deep", [sun(direction, shadow_enabled=True)], direction=RAISED, **view)
    yield "unshaded front mesh", stage([mesh("deep"), sun(SHADING_SUNS["front"])], RAISED, **view)
    slope = {"kind": "CSGBox3D", "set": {"transform": placed((0, -0.3, 0), (0, 0, 20), (30, 1, 30))}}
    wide = {"direction": (0.2, 0.8, 1), "at": (-1, 0.5, 0), "width": 7, "size": 128}
    for casts in (False, True):
        yield from both(f"slope {casts}", "deep", [slope, sun((1, 0.9, 0.3), shadow_enabled=casts)], **wide)
    wall = {"kind": "CSGBox3D", "set": {"transform": placed((0, 1, 0.8), scale=(9, 9, 0.05))}}
    yield from both("wall", "deep", [wall, sun(FRONT)], direction=(0.3, 0.1, 1))
    yield "memory", stage([card("deep")], reads=[["card", "get_texture_bytes"]])


def forests():
    """A row to look at, of which the middle two are near, and a field that is mostly out of sight."""
    row = [placed((x, 0, z), (0, -60, 0)) for x, z in ((-4.8, 0), (-1.6, 12), (1.6, 12), (4.8, 0))]
    view = {"width": 12.8, "size": 256, "is_flat": True, "reads": [["card", "get_mesh_members"]]}
    for model, playing in {"deep": {}, "ring": {"clips": ["Walk", "Walk", "Bow"], "phases": [0, 0.25, 0.4]}}.items():
        swapping = {"mesh": {"scene": f"res://{model}/it.glb"}, "switch_distance": SWITCH, "unshaded": True}
        near = stage([card(model, "crowd", transforms=row, **swapping | playing)], **view)
        yield f"near {model}", near
        yield (
            f"left {model}",
            near | {"earlier_poses": [near["camera"]["pose"]], "camera": stage([], distance=40, **view)["camera"]},
        )
    tinted = {"mesh": {"scene": "res://ring/it.glb"}, "switch_distance": SWITCH, "tints": [RED]}
    for name, distance in {"near": DISTANCE, "far": 40}.items():
        yield (
            f"tinted {name}",
            stage([card("ring", "crowd", transforms=row, **tinted), sun(FRONT)], distance=distance, **view),
        )
    field = [placed((4 * x, 0, 4 * z)) for x in range(-50, 50) for z in range(-50, 50)]
    swapping = {"mesh": {"scene": "res://deep/it.glb"}, "switch_distance": 25}
    reads = [["draw calls"], ["card", "get_mesh_members"]]
    for name, direction in {"over": (0, 0.1, 1), "down": (0, 1, 0.01)}.items():
        yield (
            f"field {name}",
            stage([card("deep", "crowd", transforms=field, **swapping)], direction, (50, 0, 50), 20, reads=reads),
        )


def all_stages(impostors):
    parts = [all_round(model, impostors[model]) for model in ("hemi", "octa", "ring", "deep")]
    parts += [
        placements(),
        shadows(),
        animation(),
        swaps(impostors["hemi"]),
        crowds(),
        with_depth(impostors["deep"]),
        forests(),
    ]
    return {name: one for part in parts for name, one in part}
