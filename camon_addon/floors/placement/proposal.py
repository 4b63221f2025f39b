"""Placed cameras and their zones as records of a level, with a cut wherever a blend would go wrong."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import Floats, length
from ...levels import model
from ...levels.check.blend_paths import paths_of, turns_of
from ...levels.director.dolly import LAG
from ..audit.tour import Change, Tour, sample_changes
from .placed_camera import CLEARANCE, SAFE_HEIGHT, SAFE_WIDTH, CameraJudge, CameraSetup
from .placed_rail import ANGLE_WEIGHT
from .zone_outlines import Prism

CUT = model.Blend(0.0)
# A blend turns and travels no more than this, in radians and player heights, at no more than that speed.
GREATEST_TURN, LONGEST_BLEND, BLEND_SPEED, SHORTEST_BLEND = math.radians(75), 4.0, 2.0, 0.7
RAIL_SPEED = 5.0  # player heights a second


class Proposal(NamedTuple):
    """The records that Place Cameras would add. Their ids start with a space, which those of a scene never do."""

    cameras: list[model.Camera]
    rails: list[tuple[model.Rail, Floats]]  # with their control points
    zones: list[tuple[model.Zone, Prism]]

    def added_to(self, level: model.Level) -> model.Level:
        return level._replace(
            cameras=(*level.cameras, *self.cameras),
            rails=(*level.rails, *(rail for rail, _ in self.rails)),
            zones=(*level.zones, *(zone for zone, _ in self.zones)),
        )


def camera_id(owner: int) -> str:
    return f" camera {owner}"


def camera_of(setup: CameraSetup, key: str, height: float) -> model.Camera:
    yaw, pitch = np.degrees(setup.aim).tolist()
    pose = model.Pose(model.Vector(*setup.eye.tolist()), (yaw + 180) % 360 - 180, pitch, 0.0, math.degrees(setup.fov))
    dynamics = model.Dynamics(safe_width=SAFE_WIDTH, safe_height=SAFE_HEIGHT, damping_aim=LAG / 2)
    kind, near = "fixed" if setup.is_fixed else "dynamic", min(0.1, CLEARANCE * height / 3)
    return model.Camera(key, kind=kind, near=near, pose=pose, blend=CUT, dynamics=dynamics)


def propose(level: model.Level, setups: Sequence[CameraSetup], prisms: Sequence[Prism], height: float) -> Proposal:
    """Make the records. Zones rank below 0 and below all others, so that hand-made ones win, now or later."""
    proposal = Proposal([], [], [])
    lowest = min([0, *(region.priority for region in level.regions)]) - 1 - max(prism.depth for prism in prisms)
    for owner in sorted({prism.owner for prism in prisms}):
        camera, placed = camera_of(setups[owner], camera_id(owner), height), setups[owner].rail
        if placed:
            points = tuple(model.Vector(*point) for point in placed.points.tolist())
            rail = model.Rail(f" rail {owner}", points=points, distance=placed.distance, angle_weight=ANGLE_WEIGHT)
            rail = rail._replace(least_distance=placed.least_distance, speed_limit=RAIL_SPEED * height)
            proposal.rails.append((rail, placed.controls))
            camera = camera._replace(dynamics=camera.dynamics._replace(rail=rail.id), walls=model.Walls(avoids=True))
        proposal.cameras.append(camera)
        for prism in (prism for prism in prisms if prism.owner == owner):
            zone = model.Zone(f" zone {len(proposal.zones)}", priority=lowest + prism.depth, camera=camera.id)
            proposal.zones.append((_shaped(zone, prism), prism))
    return proposal


def _shaped(zone: model.Zone, prism: Prism) -> model.Zone:
    """Give a zone its prism's lid and base. A query counts those by winding, so triangle fans suit any outline."""
    count = len(prism.corners)
    vertices = tuple(model.Vector(x, y, z) for z in (prism.bottom, prism.top) for x, y in prism.corners.tolist())
    fans = ((0, i + 1, i, count, count + i, count + i + 1) for i in range(1, count - 1))
    return zone._replace(vertices=vertices, triangles=tuple(corner for fan in fans for corner in fan))


def choose_blends(judge: CameraJudge, tour: Tour, placed: set[str]) -> Work[dict[tuple[str, str], model.Blend]]:
    """Return, by source and goal, the safe blends to placed cameras and the cuts needed to other cameras."""
    pairs: dict[tuple[str, str], list[Change]] = defaultdict(list)
    for (source, goal), changes in tour.changes.items():
        pairs[source.camera, goal.camera] += changes.values()
    blends, floor = {}, judge.floor
    for done, ((source, goal), changes) in enumerate(pairs.items()):
        yield Progress(done / len(pairs), "Choosing cuts and blends")
        tried = sample_changes(changes)
        paths = paths_of(tried)
        travel = float(length(np.diff(paths, axis=1)).sum(axis=1).max()) / floor.walker.height
        is_free = not floor.scenery.blocks(paths[:, :-1], paths[:, 1:]).any()
        is_free = is_free and floor.scenery.is_clear(paths, 0.8 * CLEARANCE * floor.walker.height).all()
        if goal not in placed:
            if source in placed and not is_free:
                blends[source, goal] = CUT
        elif is_free and travel <= LONGEST_BLEND and turns_of(changes).max() <= GREATEST_TURN:
            feet = np.repeat(floor.spots.feet[[change.spot for change in tried]], paths.shape[1], axis=0)
            if judge.sight.visible_share(paths.reshape(-1, 3), feet).min() >= judge.goals.least_visibility:
                blends[source, goal] = model.Blend(round(max(SHORTEST_BLEND, travel / BLEND_SPEED), 1))
    return blends
