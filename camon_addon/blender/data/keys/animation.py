"""Finding what is animated, and keeping the poses that an artist has not keyed yet."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy
from bpy.types import ID, ActionChannelbag, AnimData, Camera, FCurve, NlaStrip, Object
from bpy_extras.anim_utils import action_get_channelbag_for_slot

ANIMATED_DATA = (
    *("objects", "armatures", "shape_keys", "meshes", "curves", "lattices", "cameras", "lights"),
    *("materials", "worlds", "node_groups", "scenes"),
)
TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")

CameraBlock = Object | Camera  # a camera, or its lens data


def animation_of(block: ID) -> AnimData | None:
    return getattr(block, "animation_data", None)


def channelbag(user: AnimData | NlaStrip | None) -> ActionChannelbag | None:
    """The set of F-curves that animation data or an NLA strip plays."""
    if user is None or user.action is None or user.action_slot is None:
        return None
    return action_get_channelbag_for_slot(user.action, user.action_slot)


def active_curves(block: ID) -> list[FCurve]:
    """The F-curves of the active action, without those of NLA strips."""
    bag = channelbag(animation_of(block))
    return list(bag.fcurves) if bag else []


def played_channelbags(animation: AnimData) -> list[ActionChannelbag]:
    """The channelbags of the active action and of the NLA strips."""
    users = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
    return [bag for bag in map(channelbag, users) if bag]


def animated_paths(block: ID) -> set[str]:
    """The data paths that the active action and the NLA strips animate."""
    animation = animation_of(block)
    return {curve.data_path for bag in played_channelbags(animation) for curve in bag.fcurves} if animation else set()


def strip_channels(block: CameraBlock) -> set[tuple[str, int]]:
    """The data paths and indices that its unmuted NLA strips animate."""
    tracks = block.animation_data.nla_tracks if block.animation_data else ()
    bags = [channelbag(strip) for track in tracks if not track.mute for strip in track.strips if not strip.mute]
    return {(curve.data_path, curve.array_index) for bag in bags if bag for curve in bag.fcurves}


def driven_paths(block: ID) -> set[str]:
    animation = animation_of(block)
    return {curve.data_path for curve in animation.drivers if not curve.mute} if animation else set()


def moving_paths(block: ID) -> set[str]:
    """The data paths whose values can change from frame to frame: animated, or with an unmuted driver."""
    return animated_paths(block) | driven_paths(block)


@contextmanager
def unkeyed_poses_kept() -> Iterator[None]:
    """Restore the values of animated properties afterwards. Evaluating a frame resets them to their curves."""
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


def _read(block: ID, path: str) -> object:
    try:
        value = block.path_resolve(path)
    except ValueError:  # the curve outlived its bone or modifier
        return None
    return value if isinstance(value, int | float | str | None) else tuple(value)


def write_property(block: ID, path: str, value: object) -> None:
    """Set the property or custom property at a data path."""
    if path.endswith('"]'):
        owner, _, key = path[:-2].rpartition('["')
        (block.path_resolve(owner) if owner else block)[bpy.utils.unescape_identifier(key)] = value
        block.update_tag()
    else:
        owner, _, name = path.rpartition(".")
        setattr(block.path_resolve(owner) if owner else block, name, value)


def keyed_paths(block: ID) -> set[str]:
    """The data paths that are animated or have a driver, even a muted one."""
    animation = animation_of(block)
    return animated_paths(block) | {curve.data_path for curve in animation.drivers} if animation else set()


def moves_itself(obj: Object) -> bool:
    """Whether more than a plain parent can move the object: keys, drivers, constraints, physics, a bone or a path."""
    if (
        obj.constraints
        or obj.rigid_body
        or (obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE"))
    ):
        return True
    return any(path.startswith(TRANSFORM_PATHS) for path in keyed_paths(obj))
