"""The dolly of Wilkins: it carries a camera along a rail, to the place where a cost is least."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import pairwise

from ..model import Rail
from ..vectors import Vec, angle_between, between, clamp, sub
from .situation import Instant, Sphere

LAG = 0.25  # seconds by which the dolly trails, at a travel weight of 1
FRICTION = 0.1  # the slope of the cost below which it rests
TOO_NEAR, BOSS, EXTRA = 1000.0, 25.0, 5.0  # the weights of three terms of the cost
HEADING_REACH = 0.5  # metres to either side
PRECISION = 5e-5
MOST_TRIES = 60
MOST_SCANNED = 400


class Track:
    """The quadratic B-spline of a rail's points: smooth, and never faster than its parameter."""

    def __init__(self, rail: Rail) -> None:
        points: list[Vec] = list(rail.points)
        self.is_closed, self.spans = rail.closed, len(points) - (not rail.closed)
        if rail.closed:
            self._points = [points[-1], *points, *points[:2]]
        else:
            self._points = [between(points[1], points[0], 2), *points, between(points[-2], points[-1], 2)]
        self.step = max(max(math.dist(a, b) for a, b in pairwise(self._points)), 1e-6)
        self.length = self.step * self.spans
        self._reach = max(1, min(round(HEADING_REACH / self.step), (self.spans - 1) // 4))
        self._pieces: dict[int, tuple[float, ...]] = {}

    @cached_property
    def stops(self) -> list[tuple[float, tuple[float, ...]]]:
        """The places among which a new dolly chooses, with their points."""
        count = min(self.spans, MOST_SCANNED)
        return [(place, self.at(place)[:3]) for place in (self.length * index / count for index in range(count + 1))]

    def at(self, place: float) -> tuple[float, ...]:
        """Return x, y and z of the point, then of the heading. Inlined, as each substep calls it some twenty times."""
        along = (place % self.length if self.is_closed else place) / self.step + 0.5
        t = along - (nearest := int(along))
        x, y, z, bx, by, bz, ax, ay, az, hx, hy, hz, kx, ky, kz = self._pieces.get(nearest) or self._piece(nearest)
        b, a = (1 - t) * (1 - t) / 2, t * t / 2
        return x - b * bx + a * ax, y - b * by + a * ay, z - b * bz + a * az, hx + t * kx, hy + t * ky, hz + t * kz

    def _piece(self, index: int) -> tuple[float, ...]:
        before, here, after = self._points[index : index + 3]
        first, last = self._chord(index - 1), self._chord(index)
        self._pieces[index] = (*here, *sub(here, before), *sub(after, here), *first, *sub(last, first))
        return self._pieces[index]

    def _chord(self, span: int) -> Vec:
        """Return the heading over several spans: that of one alone is noisy enough to make the dolly's speed waver."""
        ends = span + 1 - self._reach, span + self._reach
        first, last = (end % self.spans if self.is_closed else min(max(end, -1), self.spans + 1) for end in ends)
        return sub(self._points[last + 1], self._points[first + 1])


_track_of = lru_cache(maxsize=64)(Track)  # a camera starts afresh at every crossing, and its track need not


class Dolly:
    """A camera's place on its rail, as a distance along the track."""

    def __init__(self, rail: Rail) -> None:
        self.rail, self._track = rail, _track_of(rail)
        self.place: float | None = None
        self._speed = 0.0

    def advance(self, instant: Instant, player: Sphere, half_view: float, seconds: float) -> Vec:
        rail, track, standing = self.rail, self._track, self._standing_cost(instant, player, half_view)
        if (start := self.place) is None:
            best = self._cheapest_stop(standing, player.centre)
            self.place = self._descend(standing, best, best, track.length / (len(track.stops) - 1))
        elif seconds > 0:

            def cost(place: float) -> float:
                moved = abs(place - start)
                return standing(place) + rail.travel_weight * moved * (FRICTION + LAG * moved / seconds)

            self.place = self._descend(cost, start, start + self._speed * seconds, rail.speed_limit * seconds)
            self._speed = (self.place - start) / seconds
        x, y, z = track.at(self.place or 0.0)[:3]
        return x, y, z

    def ahead_by(self, way: float) -> tuple[Vec, Vec]:
        """Return the point and the heading that far along the track from the dolly, or at the track's end."""
        place = (self.place or 0.0) + way
        x, y, z, hx, hy, hz = self._track.at(place if self._track.is_closed else clamp(place, 0.0, self._track.length))
        return (x, y, z), (hx, hy, hz)

    def _cheapest_stop(self, cost: Callable[[float], float], player: Vec) -> float:
        """Return the stop with the least cost. The cost of distance is a lower bound, which rules out most stops."""
        weight, wanted, best = self.rail.distance_weight, self.rail.distance, (math.inf, 0.0)
        bounds = [(weight * (math.dist(point, player) - wanted) ** 2, place) for place, point in self._track.stops]
        for bound, place in sorted(bounds):
            if round(bound, 6) > best[0]:
                break
            best = min(best, (round(cost(place), 6), place))
        return best[1]

    def _descend(self, cost: Callable[[float], float], start: float, guess: float, reach: float) -> float:
        """Search for a local minimum: go on while the cost falls, and slow down and turn back when it rises."""
        low, high = start - reach, start + reach
        if not self._track.is_closed:
            low, high = max(low, 0.0), min(high, self._track.length)
        least, best = min((cost(place), place) for place in (start, clamp(guess, low, high)))
        step = 4 * PRECISION
        for _ in range(MOST_TRIES):
            place = clamp(best + step, low, high)
            if place != best and (tried := cost(place)) < least:
                least, best, step = tried, place, 2 * step
            elif abs(step := -step / 2) < PRECISION:
                break
        return best

    def _standing_cost(self, instant: Instant, player: Sphere, half_view: float) -> Callable[[float], float]:
        rail, wanted_angle = self.rail, math.radians(self.rail.angle)
        at, (px, py, pz) = self._track.at, player.centre
        boss = instant.sphere(rail.boss) if rail.boss else None
        extras = instant.members(rail.extras) if rail.extras else []

        def cost(place: float) -> float:
            x, y, z, hx, hy, hz = at(place)
            point, sight = (x, y, z), (dx := px - x, dy := py - y, dz := pz - z)
            distance = math.hypot(dx, dy, dz)
            across = math.hypot(hy * dz - hz * dy, hz * dx - hx * dz, hx * dy - hy * dx)
            total = rail.distance_weight * (distance - rail.distance) ** 2
            total += rail.angle_weight * (math.atan2(across, hx * dx + hy * dy + hz * dz) - wanted_angle) ** 2
            if distance < rail.least_distance:
                total += TOO_NEAR * (rail.least_distance - distance) ** 2
            if boss:
                apart, size, away = _seen(boss, point, sight)
                in_front = clamp((distance - away) / (boss.radius + 0.01) + 0.5, 0, 1)
                covered = max(0.0, 1 - apart / (size + math.atan2(player.radius, distance) + 0.01))
                total += BOSS * rail.boss_weight * boss.weight * in_front * covered
            for extra in extras:
                apart, size, _ = _seen(extra, point, sight)
                outside = max(0.0, apart + size - half_view)  # counted softly, so that the cost has a slope to follow
                total += EXTRA * rail.extras_weight * extra.weight * outside / (outside + 0.2)
            return total

        return cost


def _seen(sphere: Sphere, eye: Vec, sight: Vec) -> Vec:
    """Return a sphere's angle from the line of sight, its angular radius, and its distance."""
    line = sub(sphere.centre, eye)
    away = math.hypot(*line)
    return angle_between(line, sight), math.atan2(sphere.radius, away), away
