"""Zones, blends, fields and overrides."""

import itertools
import math

import numpy as np
import pytest
from support.levels import (
    LOCKED,
    UNDAMPED,
    along,
    at,
    dynamic,
    eyes,
    fixed,
    gradient,
    level,
    middle,
    on_screen,
    play,
    rail,
    steps,
    zone,
)

from camon_addon.core.errors import CamOnError
from camon_addon.levels import model
from camon_addon.levels.check.blend_paths import PATH_POINTS, paths_of
from camon_addon.levels.check.crossings import Crossing
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.framing import Framing, Mixer
from camon_addon.levels.director.situation import Placement, Situation
from camon_addon.levels.model import Blend, Vector

WEST, EAST = fixed("west", (-4, -8, 3)), fixed("east", (6, -6, 5), fov=30)
PAIR = level(WEST, EAST, zone("w", "west", right=0), zone("e", "east", left=0))
EVERY_KIND = level(
    WEST,
    dynamic("follow", **LOCKED, distance_mode="fixed", look_ahead=0.4),
    dynamic("leash", (9, -6, 3), distance_mode="limited", greatest_distance=6),
    dynamic("rider", rail="rail"),
    rail([(8, -4, 3), (30, -4, 3)]),
    zone("a", "west", right=1.03),
    zone("b", "follow", 1.03, 6.1),
    gradient("c", "follow", "leash", 6.1, 11.9),
    zone("d", "rider", left=11.9),
)


def curving_walk(time):
    progress = min(time / 7, 1)
    x = 22 * progress * progress * (3 - 2 * progress)
    return at(x, math.sin(x / 3))


def poses_each_sixth_second(intervals):
    director, time, poses = Director(EVERY_KIND), 0.0, []
    director.step(curving_walk(0), 0)
    for _ in range(54):
        for seconds in intervals():
            time += seconds
            view = director.step(curving_walk(time), seconds)
        poses.append([view.position, np.add(view.position, 5 * np.array(view.forward))])
    return np.array(poses)


def test_any_frame_rate_gives_the_same_poses():
    random = np.random.default_rng(0)
    rates = [lambda fps=fps: [1 / fps] * (fps // 6) for fps in (24, 30, 60, 144)]
    runs = [poses_each_sixth_second(steps) for steps in (*rates, lambda: random.dirichlet([2] * 7) / 6)]
    assert max(np.linalg.norm(a - b, axis=2).max() for a, b in itertools.combinations(runs, 2)) < 0.005


def test_overlapping_zones_do_not_flicker_and_the_outer_returns():
    nested = level(WEST, EAST, zone("outer", "west"), zone("inner", "east", 0, 5))
    walk = along((0, -2, 0), (1, 2, 0), (5, 2, 0), (6, 8, 0))
    assert [name for name, _ in itertools.groupby(view.camera for view in play(nested, walk, 6))] == [
        "west",
        "east",
        "west",
    ]
    assert {view.camera for view in play(nested, lambda time: at(2 + 0.1 * math.sin(40 * time)), 200 / 60)} == {"east"}


def test_twenty_quick_crossings_leave_no_jump_and_no_offset():
    views = play(PAIR, lambda time: at(-0.3 * math.cos(math.pi * min(time, 4) / 0.2)), 6)
    assert len(list(itertools.groupby(view.camera for view in views))) == 21
    assert np.linalg.norm(np.diff(eyes(views), 2, axis=0), axis=1).max() < 0.03
    assert views[-1].position == pytest.approx(WEST.pose.position)


def test_zones_that_share_a_camera_start_no_blend():
    shared = level(WEST, zone("w", "west", right=0.5), zone("e", "west", left=0, priority=3))
    assert set(play(shared, along((0, -3, 0), (2, 3, 0)), 2, each=lambda director: len(director.blends.entries))) == {1}


def test_a_blend_between_opposite_cameras_keeps_one_way_round():
    wavering = [model.Pose(Vector(0, 8, 1), 180 + 2 * math.sin(index)) for index in range(100)]
    north = fixed("north", time=2, kind="animated", animation=model.Animation(poses=tuple(wavering)))
    views = play(
        level(fixed("south", (0, -8, 1)), north, zone("w", "south", right=0), zone("e", "north", left=0)),
        along((0, -0.1, 0), (0.1, 0.1, 0)),
        2,
    )
    assert len(set(np.sign(eyes(views)[20:100, 0]))) == 1
    assert steps(views).max() < 0.45


def test_a_blend_keeps_the_target_between_its_two_places_on_screen():
    views = play(PAIR, along((0, -0.01, 1), (0.02, 0.01, 1)), 1.2)
    places = np.array([on_screen(view, (0.01, 1, 1)) for view in views[2:]])
    assert (places >= np.minimum(places[0], places[-1]) - 1e-6).all()
    assert (places <= np.maximum(places[0], places[-1]) + 1e-6).all()
    assert 30 < views[30].vertical_fov < 45


def test_a_pair_can_override_the_blend_with_a_cut():
    cutting = PAIR._replace(cameras=(WEST, EAST._replace(transitions=(model.Transition("west", Blend(0)),))))
    views = play(cutting, along((0, -1, 0), (1, 1, 0), (2, -1, 0)), 3)
    (cut,) = (view for view in views[1:] if view.is_cut)
    assert cut.position == pytest.approx(EAST.pose.position)
    assert np.count_nonzero(steps(views) > 0.5) == 1


def test_reset_forgets_everything():
    director = Director(EVERY_KIND)
    first = [director.step(curving_walk(frame / 30), 1 / 30) for frame in range(150)]
    director.reset()
    assert [director.step(curving_walk(frame / 30), 1 / 30) for frame in range(150)] == first
    assert first[0].is_cut


def test_a_zone_can_be_switched_off_and_a_player_outside_gets_the_nearest():
    director = Director(level(WEST, EAST, zone("outer", "west", -9, 9), zone("inner", "east", 5, 12, priority=1)))
    assert director.step(at(20), 0).camera == "east"
    assert director.step(at(6, switches={"inner": False}), 0).camera == "west"
    assert director.step(at(6), 0).camera == "east"


def test_a_zone_and_its_camera_ride_a_platform():
    deck = level(
        WEST,
        EAST._replace(platform="ship"),
        model.Platform("ship"),
        zone("sea", "west"),
        zone("deck", "east", 1, 3, platform="ship", priority=1),
    )
    turned = {"ship": Placement((20, 0, 0), (0, 0, 0.5**0.5, 0.5**0.5))}
    view = Director(deck).step(at(20, 2, platforms=turned), 0)
    assert view.position == pytest.approx((26, 6, 5))
    assert on_screen(view, (20, 0, 1)) == pytest.approx((0.5, 0.5))
    assert Director(deck).step(at(2, 0, platforms=turned), 0).camera == "west"


@pytest.mark.parametrize(("duration", "event_end", "override_end"), [(0, 2, 2), (1.5, 1.1, 2.5), (0.5, 9, 1.5)])
def test_an_event_looks_at_a_point_of_interest_and_returns(duration, event_end, override_end):
    look = dynamic("look", safe_width=0, safe_height=0)._replace(
        target="door", override=model.Override("open", 9, duration), blend=Blend(0.3)
    )
    with_door = level(WEST, look, model.Target("door", position=Vector(9, 9, 2)), zone("w", "west", right=0))
    views = play(with_door, lambda time: at(-1 + 2 * time, events=frozenset(["open"] * (1 <= time < event_end))), 4)
    shown = [frame / 60 for frame, view in enumerate(views) if view.camera == "look"]
    assert (shown[0], shown[-1]) == pytest.approx((1, override_end), abs=0.02)
    assert on_screen(views[85], (9, 9, 2)) == pytest.approx((0.5, 0.5))
    assert views[-1].position == pytest.approx(WEST.pose.position)


def test_a_gradient_and_a_painted_floor_give_their_weights():
    floor = (Vector(0, -5, 0), Vector(4, -5, 0), Vector(4, 5, 0), Vector(0, 5, 0))
    layers = (model.Layer("west", (1, 0, 0, 1)), model.Layer("east", (0, 1, 1, 0)))
    painting = model.Painting("floor", layers=layers, vertices=floor, triangles=(0, 1, 2, 0, 2, 3))
    for field in (gradient("field", "west", "east", 0, 4), painting):
        director = Director(level(WEST, EAST, field))
        director.step(at(1), 0)
        assert director.blends.shares() == [pytest.approx({"west": 0.75, "east": 0.25}, abs=1e-4)]
        assert not director.query.hits(director.rigs["west"]._instant._replace(situation=at(1, 0, 4)))


def test_the_hard_edge_between_two_fields_makes_no_jump():
    fields = level(WEST, EAST, gradient("one", "west", "east", -4, 0), gradient("two", "west", "east", 0, 4))
    assert steps(play(fields, along((0, -1, 0), (2, 1, 0)), 3)).max() < 0.4


def test_shake_and_sway_are_never_fed_back():
    calm = dynamic("camera", distance_mode="limited")
    lively = calm._replace(effects=model.Effects(shake=2, sway=0.3))
    walk = along((0, 0, 0), (3, 12, 3))
    framings = [
        play(level(camera), walk, 3, each=lambda director: director.rigs["camera"].framing())
        for camera in (calm, lively)
    ]
    assert framings[0] == framings[1]
    apart = np.linalg.norm(eyes(play(level(calm), walk, 3)) - eyes(play(level(lively), walk, 3)), axis=1)
    assert 0.1 < apart.max() <= 0.3 * 3**0.5


@pytest.mark.parametrize("aspect", [4 / 3, 16 / 9, 21 / 9, 9 / 16])
@pytest.mark.parametrize("orthographic", [False, True])
def test_the_framing_holds_at_every_aspect(aspect, orthographic):
    follow = dynamic("follow", **UNDAMPED, safe_x=0.2, safe_y=0.4, safe_width=0, safe_height=0)._replace(
        orthographic=orthographic
    )
    walk = along((0, 0, 0), (1, 5, 2))
    assert on_screen(play(level(follow), walk, 1, aspect=aspect)[-1], middle(walk(1)), aspect) == pytest.approx(
        (0.2, 0.4), abs=2e-3
    )
    still = level(fixed("still", (0, -8, 1), orthographic=orthographic))
    half = 3 if orthographic else 8 * math.tan(math.radians(22.5))
    corner = on_screen(Director(still, aspect).step(at(0), 0), (half * 16 / 9, 0, 1 + half), aspect)
    assert corner.max() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("loops", "x"), [(False, 2), (True, 0.5)])
def test_an_animated_camera_starts_when_it_is_shown(loops, x):
    poses = tuple(model.Pose(Vector(x, -8, 2)) for x in range(3))
    crane = fixed("east", time=0, kind="animated", animation=model.Animation(loops=loops, rate=1, poses=poses))
    views = play(PAIR._replace(cameras=(WEST, crane)), along((0, -1, 0), (2, 1, 0)), 3.5)
    assert views[-1].position[0] == pytest.approx(x, abs=1e-3)


def test_bad_input_is_refused():
    with pytest.raises(CamOnError, match="no game camera"):
        Director(level())
    with pytest.raises(CamOnError, match="not a number"):
        Director(PAIR).step(at(math.nan), 0.1)
    with pytest.raises(CamOnError, match="positive"):
        Director(PAIR).step(Situation(), -1)


def test_the_paths_that_are_checked_are_those_that_a_blend_takes():
    rows = np.random.default_rng(0).uniform(-4, 4, (20, 2, 3, 3)).tolist()
    blends = [Crossing(("", ""), *(Framing(*end, 1, 1, 0, 0.1, 100) for end in ends)) for ends in rows]
    shares = np.linspace(0, 1, PATH_POINTS)
    mixed = [[Mixer().mixed("", blend.before, blend.after, share).eye for share in shares] for blend in blends]
    assert paths_of(blends) == pytest.approx(np.array(mixed))
