"""Bakes described by arguments, as the command and the API take them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Action, Collection, IntProperty, Object, Scene

from ...core.errors import CamOnError, unknown_name
from ...core.progress import Work
from ...impostors.limits import check_within
from ...impostors.packing import power_of_two
from ..data.narrowing import instance_of
from ..data.transaction import transaction
from ..data.versions import check_group, stamp
from ..properties.access import bake_settings
from ..properties.impostor import CamOnImpostor, LayoutChoice
from ..scene.characters.rest_front import parse_front
from ..scene.members import rendered_by
from .baking import Bakes, bake
from .selection import source_of
from .settings import LAYOUTS, apply_preset
from .sources import Source, distinct_assets


class BakeRequest(NamedTuple):
    """Settings to store on the sources before they are baked. None leaves a setting as it is."""

    preset: str | None = None
    layout: str | None = None
    views: int | None = None
    actions: Sequence[Action | str] | None = None
    frames: int | None = None
    cell: int | None = None
    mirror: bool | None = None
    front: str | None = None


def find_source(source: object) -> Source:
    if isinstance(source, str):
        found = bpy.data.objects.get(source) or bpy.data.collections.get(source)
        if found is None:
            raise unknown_name("object or collection", source, [*bpy.data.objects.keys(), *bpy.data.collections.keys()])
        source = found
    if not isinstance(source, Source):
        raise CamOnError(f"{source!r} cannot be a source. Give an object, a collection, or the name of one.")
    return source_of(source) if isinstance(source, Object) else source


def whole_scene(scene: Scene, name: str) -> Collection:
    """Make a collection of all that renders, for a file that will not be saved."""
    collection = bpy.data.collections.new(name)
    collection.use_fake_user, bake_settings(collection).file_name = True, name
    for obj in rendered_by(scene.view_layers[0].layer_collection):
        collection.objects.link(obj)
    return collection


def bake_request(
    scene: Scene,
    targets: Sequence[Source | str],
    request: BakeRequest,
    folder: str | Path,
    shared_name: str,
    runs_scripts: bool,
    adds_stand_ins: bool = False,
) -> Work[Bakes]:
    sources = distinct_assets(map(find_source, targets))
    with transaction() as changes:
        for source in sources if request != BakeRequest() else ():
            check_group(bake_settings(source))
            changes.keep(bake_settings(source))
            _fill(bake_settings(source), request)
        return (yield from bake(scene, sources, folder, shared_name, runs_scripts, adds_stand_ins))


def _fill(settings: CamOnImpostor, request: BakeRequest) -> None:
    if request.preset is not None:
        apply_preset(settings, request.preset)
    if request.layout is not None:
        layout: LayoutChoice | None = next(
            (choice for choice, name in LAYOUTS.items() if name == request.layout.lower()), None
        )
        if layout is None:
            raise unknown_name("layout", request.layout, LAYOUTS.values(), "Use ring, hemi or octa.")
        if settings.layout != "AUTO" and (settings.layout == "RING") != (layout == "RING"):
            settings.views = 0  # it counts something else now
        settings.layout = layout
    for name in ("views", "frames", "cell"):
        if (value := getattr(request, name)) is not None:
            check_within(name, value, 1, instance_of(IntProperty, settings.bl_rna.properties[name]).hard_max)
            setattr(settings, name, value)
    if request.cell and request.cell > int(settings.page_size) and not settings.budget:
        settings.page_size = str(power_of_two(request.cell))
    if request.cell is not None:
        settings.budget = 0
    if request.mirror is not None:
        settings.mirror = "ON" if request.mirror else "OFF"
    if request.front is not None:
        if (front := parse_front(request.front)) not in ("AUTO", "NEG_Y", "POS_Y", "NEG_X", "POS_X"):
            raise CamOnError(f"An impostor stands upright, so it cannot face {request.front}. Give +x, -x, +y or -y.")
        settings.front = front
    if request.actions is not None:
        settings.animation = "ACTIONS" if request.actions else "STILL"
        settings.clips.clear()
        for action in dict.fromkeys(request.actions):
            stamp(settings.clips.add()).action = _find_action(action)


def _find_action(action: Action | str) -> Action:
    """Find an action by its name, or as `Object|Name`, which is how the FBX importer names it."""
    if not isinstance(action, str):
        return action
    found = bpy.data.actions.get(action) or next((a for a in bpy.data.actions if a.name.endswith(f"|{action}")), None)
    if found is None:
        raise unknown_name("action", action, bpy.data.actions.keys(), "Check the name in the Action Editor.")
    return found
