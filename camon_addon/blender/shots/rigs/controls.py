"""The objects, bones and properties that an animator keys to move a camera."""

from typing import NamedTuple

from bpy.types import Constraint, CopyTransformsConstraint, Object, PoseBone

from ....core.errors import CamOnError
from ...data.keys.animation import CameraBlock, driven_paths
from ...data.narrowing import camera_data, present
from ...scene.camera_channels import rotation_path

ON_A_COPY = "click Solve on a Copy (--on-copy for the command)"


def rig_error(cause: str, cure: str = "") -> CamOnError:
    """The error for a camera that cannot be keyed as it is."""
    return CamOnError(f"{cause}. {cure}, or {ON_A_COPY}." if cure else f"{cause}. To go on, {ON_A_COPY}.")


def carries_like_a_parent(constraint: Constraint) -> bool:
    is_copy = isinstance(constraint, CopyTransformsConstraint)
    return constraint.type == "CHILD_OF" or (is_copy and constraint.mix_mode.startswith("BEFORE"))


class Channel(NamedTuple):
    """One value that takes an F-curve."""

    block: CameraBlock
    path: str
    array_index: int = 0
    is_locked: bool = False


class Control(NamedTuple):
    """An object, or one of its bones."""

    obj: Object
    bone: str = ""

    @property
    def owner(self) -> Object | PoseBone:
        return present(self.obj.pose).bones[self.bone] if self.bone else self.obj

    @property
    def label(self) -> str:
        return f"{self.obj.name}:{self.bone}" if self.bone else self.obj.name

    def channels(self, name: str) -> list[Channel]:
        """Return the channels of its location or its scale."""
        locks = getattr(self.owner, f"lock_{name}")
        return [Channel(self.obj, self.owner.path_from_id(name), index, lock) for index, lock in enumerate(locks)]

    def rotation_channels(self) -> list[Channel]:
        owner, name = self.owner, rotation_path(self.owner)
        locks = list(owner.lock_rotation) if name == "rotation_euler" else [owner.lock_rotation_w, *owner.lock_rotation]
        return [Channel(self.obj, owner.path_from_id(name), index, lock) for index, lock in enumerate(locks)]


def lens_channel(camera: Object, path: str) -> Channel:
    """Return what sets a property of the lens data: itself, or the rig's property that its driver only passes on."""
    data = camera_data(camera)
    if path not in driven_paths(data):
        return Channel(data, path)
    driver = present(present(present(data.animation_data).drivers.find(path)).driver)
    sources = [each for each in driver.variables if driver.type != "SCRIPTED" or each.name == driver.expression.strip()]
    target = sources[0].targets[0] if len(sources) == 1 and sources[0].type == "SINGLE_PROP" else None
    if target is None or not isinstance(target.id, Object) or not target.data_path.endswith('"]'):
        raise rig_error(f"Camera {camera.name!r} has a driver on {path}, which overrides keys", "Mute the driver")
    return Channel(target.id, target.data_path)
