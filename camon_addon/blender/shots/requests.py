"""Make and solve shots from the arguments of the command, the API or the operator."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bpy.types import Collection, Object, Scene, ViewLayer

from ...core.errors import CamOnError, unknown_name
from ...core.progress import Work
from ...shots.motions import MOTIONS
from ...shots.report import Report
from ...shots.solvers import SOLVERS
from ..data.transaction import transaction
from ..properties import shot_queries
from ..properties.access import scene_of, scene_settings
from ..properties.shot import CamOnShot
from ..scene.characters.rest_front import parse_front
from .sequence import solve_one
from .stored import shot_list
from .stored.presets import apply_preset, find_preset

VIEWS = {"front": 0, "left": 90, "behind": 180, "right": -90}
NAMED_VIEW_ELEVATION = 10
GREATEST_INT, GREATEST_FRAME = 2**31 - 1, 1_048_574

Pair = str | Sequence[float]


@dataclass(frozen=True)
class ShotRequest:
    """The arguments that describe a shot. None keeps the default, or the preset's value."""

    subjects: Sequence[Object | Collection | str]
    size: float | None = None
    view: Pair | None = None
    at: Pair | None = None
    solver: str | None = None
    frames: Sequence[int] | None = None
    seed: int | None = None
    motion: str | None = None
    preset: str | None = None
    front: str | None = None
    keep_move: bool = False
    on_copy: bool = False


def solve_stored(
    shot: CamOnShot,
    view_layer: ViewLayer,
    part: tuple[int, int] | None = None,
    is_warm: bool = False,
    on_copy: bool = False,
) -> Work[Report]:
    if part and is_warm:
        raise CamOnError("A warm solve is of the whole shot. Leave out the frames, or solve without `warm`.")
    return (yield from solve_one(shot, view_layer, part, is_warm, on_copy))


def solve_with_subjects(
    shot: CamOnShot, view_layer: ViewLayer, subjects: Sequence[Object], keep_move: bool = False, on_copy: bool = False
) -> Work[Report]:
    """Solve a stored shot. If it has no subjects yet, it gets these."""
    with transaction() as changes:
        changes.keep(shot)
        if not shot.subjects:
            shot_list.add_subjects(shot, subjects)
        if keep_move and not shot.use_rough_move:
            shot_list.keep_move(shot)
        return (yield from solve_stored(shot, view_layer, on_copy=on_copy))


def solve_with_lens(shot: CamOnShot, view_layer: ViewLayer, lens: float) -> Work[Report]:
    """Give a stored shot this lens, or with Allow Zoom this widest one, and solve it."""
    with transaction() as changes:
        changes.set(shot, **{"lens_min": lens} if shot.use_zoom else {"use_lens": True, "lens": lens})
        return (yield from solve_stored(shot, view_layer))


def solve_request(scene: Scene, view_layer: ViewLayer, request: ShotRequest, replaceable: bool = True) -> Work[Report]:
    """Store a new shot and solve it. It replaces earlier replaceable shots of the same camera and range."""
    with new_shot(scene, request) as shot:
        shot.from_arguments = replaceable
        report = yield from solve_stored(shot, view_layer, on_copy=request.on_copy)
    same = (shot.camera, shot_queries.frame_range(shot))
    stored = scene_settings(scene).shots
    for index in reversed(range(len(stored) - 1)):
        if stored[index].from_arguments and (stored[index].camera, shot_queries.frame_range(stored[index])) == same:
            name = stored[index].name
            shot_list.remove_shot(scene, index)
            stored[-1].name = name
    return report


@contextmanager
def new_shot(scene: Scene, request: ShotRequest) -> Iterator[CamOnShot]:
    """Add a shot for the request, and remove it again if the block fails."""
    with transaction() as changes:
        changes.keep(scene_settings(scene), "active_shot", "last_uid")
        shot = shot_list.add_shot(scene)
        changes.on_failure(scene, shot_list.remove_shot, scene, shot_queries.index_of(shot))
        _fill(shot, request)
        yield shot


def set_search(shot: CamOnShot, solver: str | None, seed: int | None) -> None:
    if seed is not None and not 0 <= seed <= GREATEST_INT:
        raise CamOnError(f"The seed {seed} is out of range. Give a whole number from 0 to {GREATEST_INT}.")
    if solver is not None:
        shot.solver = _one_of("solver", solver, SOLVERS)
    if seed is not None:
        shot.seed = seed


def _one_of(kind: str, name: str, identifiers: Iterable[str]) -> str:
    if (identifier := name.upper().replace("-", "_")) not in identifiers:
        known = ", ".join(identifiers).lower().replace("_", "-")
        raise CamOnError(f"There is no {kind} {name!r}. Choose one of: {known}.")
    return identifier


def _fill(shot: CamOnShot, request: ShotRequest) -> None:
    set_search(shot, request.solver, request.seed)
    if request.frames is not None:
        if len(request.frames) != 2 or any(abs(frame) > GREATEST_FRAME for frame in request.frames):
            raise CamOnError(f"The frames {request.frames} are no range. Give two numbers within ±{GREATEST_FRAME}.")
        shot.use_range, shot.frame_start, shot.frame_end = True, *map(int, request.frames)
    for target in request.subjects:
        shot_list.add_subject(shot, *_find(scene_of(shot), target))
    shot.active_subject = 0
    if request.keep_move:
        shot_list.keep_move(shot)
    if request.preset is not None:
        apply_preset(shot, find_preset(request.preset))
        if request.motion is None and (len(motions := SOLVERS[shot.solver].motions) == 1 or request.keep_move):
            shot.motion = motions[0]  # the solver leaves no choice, whatever the preset asks for
    elif len(shot.subjects) > 1 and request.size is None and not request.keep_move:
        shot_list.frame_as_group(shot)
    if request.motion is not None:
        shot.motion = _one_of("motion", request.motion, MOTIONS)
    shot.may_mirror = shot.may_mirror and request.view is None and request.at is None
    if request.size is not None:
        if not 0.01 <= request.size <= 10:
            raise CamOnError(f"The size {request.size} is out of range. Give a share of the frame from 0.01 to 10.")
        for subject in shot.subjects if request.preset is None else shot.subjects[:1]:
            subject.use_size, subject.size = True, request.size
    for main in shot.subjects[:1]:  # two subjects cannot have one place, and rarely face one way
        if request.view is not None:
            main.use_view, main.azimuth, main.elevation = True, *map(math.radians, _view(request.view))
        if request.at is not None:
            main.use_position, main.position = True, _position(request.at)
        if request.front is not None:
            main.front = parse_front(request.front)


def _find(scene: Scene, target: object) -> tuple[Object | Collection, str]:
    """Return the object or collection, and the bone if the target is written as "object:bone" text."""
    if isinstance(target, Object | Collection):
        return target, ""
    if not isinstance(target, str):
        raise CamOnError(f"{target!r} cannot be a subject. Give an object, a collection, or the name of one.")
    collections = {collection.name: collection for collection in scene.collection.children_recursive}
    if found := scene.objects.get(target) or collections.get(target):
        return found, ""
    for colon in (index for index, character in enumerate(target) if character == ":"):
        if found := scene.objects.get(target[:colon]):
            return found, target[colon + 1 :]
    raise unknown_name("object or collection", target, [*scene.objects.keys(), *collections])


def _view(view: Pair) -> tuple[float, float]:
    if isinstance(view, str) and view.strip().lower() in VIEWS:
        return VIEWS[view.strip().lower()], NAMED_VIEW_ELEVATION
    angles = _numbers(view)
    if angles is None or abs(angles[1]) > 90:
        raise CamOnError(f"The view {view!r} is unknown. Give {', '.join(VIEWS)}, or degrees as AZ,EL with EL in ±90.")
    return angles


def _position(at: Pair) -> tuple[float, float]:
    position = _numbers(at)
    if position is None or not all(0 <= value <= 1 for value in position):
        raise CamOnError(f"The position {at!r} is not in the frame. Give X,Y from 0 to 1, such as 0.33,0.55.")
    return position


def _numbers(pair: Pair) -> tuple[float, float] | None:
    try:
        first, second = map(float, pair.split(",") if isinstance(pair, str) else pair)
    except (TypeError, ValueError):
        return None
    return (first, second) if math.isfinite(first + second) else None
