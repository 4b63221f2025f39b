"""What CamOn stores in a .blend file. Names, types and defaults here are public, so they must not change."""

import inspect

import bpy
from bpy.props import CollectionProperty, PointerProperty
from bpy.types import PropertyGroup

from . import coverage, floor, game_camera, impostor, level
from .shot import CamOnAction, CamOnResult, CamOnScene, CamOnShot
from .shot_options import CamOnBound, CamOnFollow, CamOnHold, CamOnObject, CamOnObstacleRule, CamOnPin, CamOnVolumeLimit
from .subject import CamOnSubject

CLASSES = (
    *(*floor.CLASSES, *game_camera.CLASSES, *level.CLASSES, *impostor.CLASSES, *coverage.CLASSES),
    *(CamOnSubject, CamOnBound, CamOnPin, CamOnHold, CamOnVolumeLimit, CamOnObstacleRule, CamOnFollow, CamOnResult),
    *(CamOnShot, CamOnScene, CamOnAction, CamOnObject),
)
PROPERTY_NAME = "camon"  # as in `scene.camon`
OVERRIDABLE = "LIBRARY_OVERRIDABLE"
OWNERS: dict[type[bpy.types.ID], type[PropertyGroup]] = {
    bpy.types.Scene: CamOnScene,
    bpy.types.Action: CamOnAction,
    bpy.types.Object: CamOnObject,
    bpy.types.Collection: impostor.CamOnCollection,
}


def is_registered() -> bool:
    return PROPERTY_NAME in bpy.types.Scene.bl_rna.properties


def register() -> None:
    for group in CLASSES:
        _allow_overrides(group)
        bpy.utils.register_class(group)
    for owner, group in OWNERS.items():
        pointer = PointerProperty(type=group, name="CamOn", description="CamOn's data", override={OVERRIDABLE})
        setattr(owner, PROPERTY_NAME, pointer)


def _allow_overrides(group: type[PropertyGroup]) -> None:
    """Let library overrides keep these properties. Otherwise they are lost when the file is opened again."""
    for base in group.__mro__:
        for field in inspect.get_annotations(base).values():
            if hasattr(field, "keywords") and "get" not in field.keywords:
                is_list = field.function is CollectionProperty
                field.keywords["override"] = {OVERRIDABLE, "USE_INSERTION"} if is_list else {OVERRIDABLE}


def unregister() -> None:
    for owner in OWNERS:
        delattr(owner, PROPERTY_NAME)
    for group in reversed(CLASSES):
        bpy.utils.unregister_class(group)
