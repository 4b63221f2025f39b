"""The blend list of Wilkins: cameras and field groups that fade in over each other, first in, first out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..model import Blend, Camera
from .framing import Framing, Mixer
from .zone_query import Hit, field_weights

LEAST_SETTLING = 0.25  # seconds


def eased(share: float, ease_in: float, ease_out: float) -> float:
    """A Hermite curve from 0 to 1 whose end tangents are 1 − ease."""
    rest = 1 - share
    return share * share * (3 - 2 * share) + share * rest * (rest * (1 - ease_in) - share * (1 - ease_out))


def blend_between(source: str, camera: Camera) -> Blend:
    return next((pair.blend for pair in camera.transitions if pair.source == source), camera.blend)


@dataclass
class BlendEntry:
    """One camera or one group of field cameras, with the timer of its fade."""

    weights: dict[str, float]  # one camera at 1, or a field group
    blend: Blend
    priority: int | None = None  # only a field group has one
    elapsed: float = 0.0
    is_frozen: bool = False
    # At the hard edge of a field the weights leap. The difference is kept here, and fades.
    leap: dict[str, float] = field(default_factory=dict)
    leap_age: float = 0.0
    mixer: Mixer = field(default_factory=Mixer)

    @property
    def is_finished(self) -> bool:
        return self.elapsed >= self.blend.time - 1e-9

    @property
    def share(self) -> float:
        return 1.0 if self.is_finished else eased(self.elapsed / self.blend.time, *self.blend[1:])

    @property
    def main_camera(self) -> str:
        return max(sorted(self.weights), key=self.weights.__getitem__)

    def shown_weights(self) -> dict[str, float]:
        """Return the weights with what is left of the last leap added."""
        if not self.leap:
            return self.weights
        left = 1 - eased(self.leap_age / self.settling, 1, 1)
        raw = {key: max(0.0, self.weights.get(key, 0.0) + left * leap) for key, leap in self.leap.items()}
        total = sum(raw.values())
        return {key: weight / total for key, weight in raw.items()}

    @property
    def settling(self) -> float:
        """The seconds in which a leap fades."""
        return max(self.blend.time, LEAST_SETTLING)

    def reweigh(self, weights: dict[str, float], may_leap: bool) -> None:
        if may_leap:
            shown = self.shown_weights()
            self.leap = {key: shown.get(key, 0.0) - weights.get(key, 0.0) for key in shown | weights}
            self.leap_age = 0.0
        self.weights = weights


class BlendList:
    """The cameras that are on screen. An entry that has faded in fully removes those below it."""

    def __init__(self, cameras: Mapping[str, Camera]) -> None:
        self._cameras = cameras
        self.entries: list[BlendEntry] = []  # newest first

    def show(self, submissions: Sequence[Hit], may_leap: bool = False) -> bool:
        """Follow the submission list. Returns whether that starts a new entry."""
        for entry in self.entries:
            if entry.priority is not None and not entry.is_frozen:
                weights = field_weights(submissions, entry.priority)
                entry.is_frozen = weights.keys().isdisjoint(entry.weights)
                if not entry.is_frozen:
                    entry.reweigh(weights, may_leap)
        active, top = submissions[0], self.entries[0] if self.entries else None
        priority = None if active.weight is None else active.priority
        weights = {active.camera: 1.0} if priority is None else field_weights(submissions, priority)
        if top and top.priority == priority and not top.is_frozen and top.weights == weights:
            return False
        entry = BlendEntry(weights, Blend(), priority)
        entry.blend = blend_between(top.main_camera if top else "", self._cameras[entry.main_camera])
        entry.elapsed = 0.0 if top else entry.blend.time
        self.entries.insert(0, entry)
        self.tick(0.0)
        return True

    def tick(self, seconds: float) -> None:
        for place, entry in enumerate(self.entries):
            entry.elapsed = min(entry.elapsed + seconds, entry.blend.time)
            entry.leap_age += seconds
            if entry.leap_age >= entry.settling:
                entry.leap = {}
            if entry.is_finished:
                del self.entries[place + 1 :]

    def cameras(self) -> set[str]:
        return {camera for entry in self.entries for camera in (*entry.weights, *entry.leap)}

    def shares(self) -> list[dict[str, float]]:
        """Return, for each entry, the share of the final view that each of its cameras has."""
        shares, left = [], 1.0
        for entry in self.entries:
            shares.append({camera: left * entry.share * weight for camera, weight in entry.shown_weights().items()})
            left *= 1 - entry.share
        return shares

    def mixed(self, framings: Mapping[str, Framing]) -> Framing:
        whole = None
        for entry in reversed(self.entries):
            own = entry.mixer.weighted(entry.shown_weights(), framings)
            whole = own if whole is None else entry.mixer.mixed("", whole, own, entry.share)
        assert whole
        return whole
