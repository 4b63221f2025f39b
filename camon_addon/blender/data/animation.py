"""Finding F-curves, and keeping the poses that an artist has not keyed yet."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy
from bpy_extras.anim_utils import action_get_channelbag_for_slot

ANIMATED_DATA = (
    *("objects", "armatures", "shape_keys", "meshes", "curves", "lattices", "cameras", "lights"),
    *("materials", "worlds", "node_groups", "scenes"),
)

CameraBlock = bpy.types.Object | bpy.types.Camera  # a camera, or its lens data


def channelbag(user: Any) -> Any:
    """The curves that animation data or an NLA strip plays, or None."""
    if user is None or user.action is None or user.action_slot is None:
        return None
    return action_get_channelbag_for_slot(user.action, user.action_slot)


def active_curves(block: Any) -> list[Any]:
    bag = channelbag(block.animation_data)
    return list(bag.fcurves) if bag else []


def played_bags(animation: Any) -> list[Any]:
    """Those of the action and of the NLA strips."""
    users = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
    return [bag for bag in map(channelbag, users) if bag]


def animated_paths(block: Any) -> set[str]:
    """What the action and the NLA strips of a data-block animate."""
    animation = block.animation_data
    return {curve.data_path for bag in played_bags(animation) for curve in bag.fcurves} if animation else set()


def strip_channels(block: CameraBlock) -> set[tuple[str, int]]:
    """The data paths and indices that its unmuted NLA strips animate."""
    tracks = block.animation_data.nla_tracks if block.animation_data else ()
    bags = [channelbag(strip) for track in tracks if not track.mute for strip in track.strips if not strip.mute]
    return {(curve.data_path, curve.array_index) for bag in bags if bag for curve in bag.fcurves}


def driven_paths(block: Any) -> set[str]:
    drivers = block.animation_data.drivers if block.animation_data else ()
    return {curve.data_path for curve in drivers if not curve.mute}


def moving_paths(block: Any) -> set[str]:
    """Those whose present values only tell the current frame."""
    return animated_paths(block) | driven_paths(block)


@contextmanager
def unkeyed_poses_kept() -> Iterator[None]:
    """Evaluating a frame resets every animated property to its curve; this puts back what the artist had set."""
    blocks = [block for kind in ANIMATED_DATA for block in getattr(bpy.data, kind)]
    blocks += [block.node_tree for block in blocks if getattr(block, "node_tree", None)]
    values = [(block, path, _read(block, path)) for block in blocks for path in animated_paths(block)]
    try:
        yield
    finally:
        for block, path, value in values:
            with suppress(ReferenceError):  # deleted meanwhile
                if value is not None and _read(block, path) != value:
                    write_property(block, path, value)


def _read(block: Any, path: str) -> Any:
    try:
        value = block.path_resolve(path)
    except ValueError:  # the curve outlived its bone or modifier
        return None
    return value if isinstance(value, int | float | str | None) else tuple(value)


def write_property(block: Any, path: str, value: Any) -> None:
    if path.endswith('"]'):
        owner, _, key = path[:-2].rpartition('["')
        (block.path_resolve(owner) if owner else block)[bpy.utils.unescape_identifier(key)] = value
        block.update_tag()
    else:
        owner, _, name = path.rpartition(".")
        setattr(block.path_resolve(owner) if owner else block, name, value)


TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")


def keyed_paths(block: Any) -> set[str]:
    animation = block.animation_data
    return animated_paths(block) | {curve.data_path for curve in animation.drivers} if animation else set()


def moves_itself(obj: Any) -> bool:
    """Whether its place is more than its parent's and its own still transform."""
    if (
        obj.constraints
        or obj.rigid_body
        or (obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE"))
    ):
        return True
    return any(path.startswith(TRANSFORM_PATHS) for path in keyed_paths(obj))
