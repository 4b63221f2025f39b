"""What an artist layers on top of a move: Noise modifiers, and additive strips and actions in the NLA."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from bpy.types import Action, AnimData, FCurve, FModifier, NlaStrip, NlaTrack

from ..deleted_data import exists
from ..narrowing import present
from .animation import CameraBlock, channelbag, played_channelbags

if TYPE_CHECKING:
    from ..transaction import Transaction

OWN_TRACK = "CamOn Move"  # holds the solved move, beneath the additive layers


def has_layers(block: CameraBlock) -> bool:
    animation = block.animation_data
    return bool(animation and (_noises(animation) or _is_layered_in_nla(animation)))


@contextmanager
def layers_muted(blocks: Iterable[CameraBlock]) -> Iterator[None]:
    """Play only the move itself. No action may be replaced meanwhile."""
    with ExitStack() as undo:
        for block in blocks:
            if animation := block.animation_data:
                undo.enter_context(_muted(block, [*_noises(animation), *_additive_strips(animation)]))
                if _has_additive_action(animation):
                    undo.callback(_set_influence, block, animation.action_influence)
                    animation.action_influence = 0
        yield


@contextmanager
def noise_muted(block: CameraBlock, curves: Iterable[FCurve]) -> Iterator[None]:
    with _muted(block, _noises_of(curves)):
        yield


@contextmanager
def beneath_layers(block: CameraBlock, changes: "Transaction") -> Iterator[None]:
    """Make the move the active action while it is keyed, and then push it down beneath any additive layers."""
    animation = block.animation_data
    if animation is None or not _is_layered_in_nla(animation):
        yield
        return
    active, is_additive = _Played.active(animation), _has_additive_action(animation)
    if active.action and not is_additive and (track := animation.nla_tracks.get(OWN_TRACK)):
        changes.set(track, name="Earlier Move")  # the artist has keyed over it since
    own = _Played.own(animation)
    changes.on_failure(block, _arrange, block, active, own)
    _arrange(block, active if active.action and not is_additive else own, _NOTHING)
    with _muted(block, _additive_strips(animation)):
        yield
    _arrange(block, active if is_additive else _NOTHING, _Played.active(animation))


class _Played(NamedTuple):
    """An action, and how it is played."""

    action: Action | None = None
    slot: str = ""
    extrapolation: str = "HOLD"
    blend_type: str = "REPLACE"

    @classmethod
    def active(cls, animation: AnimData) -> "_Played":
        slot = animation.action_slot.identifier if animation.action_slot else ""
        return cls(animation.action, slot, animation.action_extrapolation, animation.action_blend_type)

    @classmethod
    def own(cls, animation: AnimData) -> "_Played":
        track = animation.nla_tracks.get(OWN_TRACK)
        strip = track.strips[0] if track and track.strips else None
        return (
            cls(strip.action, strip.action_slot.identifier, strip.extrapolation)
            if strip and strip.action_slot
            else cls()
        )


_NOTHING = _Played()


def _arrange(block: CameraBlock, active: _Played, own: _Played) -> None:
    animation = present(block.animation_data)
    if track := animation.nla_tracks.get(OWN_TRACK):
        animation.nla_tracks.remove(track)
    animation.action = active.action
    if active.action and active.slot:
        animation.action_slot = active.action.slots[active.slot]
    for name in ("extrapolation", "blend_type"):
        setattr(animation, f"action_{name}", getattr(active, name))
    if own.action is None:
        return
    beneath = [track for track in animation.nla_tracks if _replaces(track)]
    track = animation.nla_tracks.new(prev=beneath[-1] if beneath else None)
    start, end = math.floor(own.action.frame_range[0]), math.ceil(own.action.frame_range[1])
    track.name, strip = OWN_TRACK, track.strips.new(OWN_TRACK, start, own.action)
    strip.action_slot, strip.use_sync_length = own.action.slots[own.slot], False
    strip.action_frame_start, strip.action_frame_end = start, max(end, start + 1)
    setattr(strip, "extrapolation", own.extrapolation)  # noqa: B010, since the stubs want a literal
    # A script cannot add a track at the bottom. Where all the others are additive, the order does not matter.
    strip.blend_type = "REPLACE" if beneath or len(animation.nla_tracks) == 1 else "COMBINE"


def _replaces(track: NlaTrack) -> bool:
    return any(strip.blend_type == "REPLACE" for strip in track.strips)


def _is_layered_in_nla(animation: AnimData) -> bool:
    return bool(_additive_strips(animation)) or _has_additive_action(animation) or OWN_TRACK in animation.nla_tracks


def _has_additive_action(animation: AnimData) -> bool:
    return animation.action is not None and animation.action_blend_type != "REPLACE"


def _additive_strips(animation: AnimData) -> list[NlaStrip]:
    strips = (
        strip for track in animation.nla_tracks if not track.mute and track.name != OWN_TRACK for strip in track.strips
    )
    return [strip for strip in strips if strip.blend_type != "REPLACE" and not strip.mute and channelbag(strip)]


def _noises(animation: AnimData) -> list[FModifier]:
    return _noises_of(curve for bag in played_channelbags(animation) for curve in bag.fcurves)


def _noises_of(curves: Iterable[FCurve]) -> list[FModifier]:
    return [each for curve in curves for each in curve.modifiers if each.type == "NOISE" and not each.mute]


@contextmanager
def _muted(block: CameraBlock, layers: Iterable[FModifier | NlaStrip]) -> Iterator[None]:
    layers = list(layers)
    for layer in layers:
        layer.mute = True
    try:
        yield
    finally:
        for layer in layers if exists(block) else ():
            layer.mute = False


def _set_influence(block: CameraBlock, influence: float) -> None:
    if exists(block):
        present(block.animation_data).action_influence = influence
