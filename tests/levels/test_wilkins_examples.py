"""The worked examples of Phil Wilkins' "Designing and Implementing a Dynamic Camera System"."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.levels import gradient

from camon_addon.levels.director.blends import BlendEntry, BlendList, eased
from camon_addon.levels.director.zone_query import Hit, field_weights, gradient_share, submitted
from camon_addon.levels.model import Blend, Camera, Plane, Vector


def lists_after(queries, priorities=None):
    lists = [[]]
    for query in queries:
        lists.append(submitted(lists[-1], [Hit(name, (priorities or {}).get(name, 0)) for name in query]))
    return ["".join(hit.camera for hit in submissions) for submissions in lists[1:]]


def test_new_submissions_go_on_top_and_an_empty_query_changes_nothing():
    assert lists_after(["A", "AC", "ABC", "BC", "", "B"]) == ["A", "CA", "BCA", "BC", "BC", "B"]


def test_priority_comes_before_age():
    assert lists_after(["A", "AC", "ABC", "BC", "C"], {"A": 2, "B": 2, "C": 1}) == ["A", "AC", "BAC", "BC", "C"]


def blend_list(**times):
    return BlendList({name: Camera(name, blend=Blend(time, 0, 0)) for name, time in times.items()})


def advance(blends, submissions):
    blends.show(submissions)
    blends.tick(1)
    return ", ".join(f"{''.join(entry.weights)} {entry.elapsed:g}/{entry.blend.time:g}" for entry in blends.entries)


def totals(blends):
    return {name: sum(shares.get(name, 0) for shares in blends.shares()) for name in blends.cameras()}


def test_timers_are_first_in_first_out():
    blends = blend_list(A=1, B=4, C=3)
    assert [advance(blends, [Hit(name)]) for name in "ACBBC"] == [
        "A 1/1",
        "C 1/3, A 1/1",
        "B 1/4, C 2/3, A 1/1",
        "B 2/4, C 3/3",
        "C 1/3, B 3/4, C 3/3",
    ]
    assert totals(blends) == pytest.approx({"B": 1 / 2, "C": 1 / 2})
    assert [advance(blends, [Hit("C")]) for _ in range(2)] == ["C 2/3, B 4/4", "C 3/3"]


@given(st.floats(0, 1), st.floats(0, 1))
def test_ease_is_a_hermite_curve_with_tangents_of_one_minus_ease(ease_in, ease_out):
    values = [eased(step / 50, ease_in, ease_out) for step in range(51)]
    assert (values[0], values[-1]) == (0, 1)
    assert values == sorted(values)
    assert eased(1e-6, ease_in, ease_out) / 1e-6 == pytest.approx(1 - ease_in, abs=1e-4)
    assert (1 - eased(1 - 1e-6, ease_in, ease_out)) / 1e-6 == pytest.approx(1 - ease_out, abs=1e-4)


def fields(**weights):
    return [Hit(name, 0, weight) for name, weight in weights.items()]


def test_a_field_group_has_one_timer_and_freezes_when_all_leave():
    blends = blend_list(A=1, B=2, C=2, D=2, E=2)
    assert advance(blends, [Hit("A")]) == "A 1/1"
    assert advance(blends, fields(C=0.5, B=0.5)) == "CB 1/2, A 1/1"
    assert advance(blends, fields(D=0.5, C=0.5)) == "DC 2/2"
    assert advance(blends, fields(E=1.0)) == "E 1/2, DC 2/2"
    assert blends.entries[1].is_frozen
    assert totals(blends) == pytest.approx({"E": 0.5, "D": 0.25, "C": 0.25})


def test_field_weights_are_normalised_within_their_group_and_priority():
    weights = field_weights([*fields(D=0.6, C=0.8, B=0.6), Hit("A", 1, 0.7), Hit("F")], 0)
    blends = blend_list()
    blends.entries = [
        BlendEntry({"E": 1}, Blend(2, 0, 0), elapsed=1),
        BlendEntry(weights, Blend(2, 0, 0), 0, elapsed=2),
    ]
    assert totals(blends) == pytest.approx({"E": 0.5, "D": 0.15, "C": 0.2, "B": 0.15})


def test_a_weight_comes_from_two_distances_along_the_direction():
    straight = gradient("field", "a", "b", 0, 4)
    assert [gradient_share(straight, (x, 7, 1)) for x in (-1, 0, 1, 4, 5)] == [0, 0, 0.25, 1, 1]
    slanted = straight._replace(end=Plane(Vector(4, 0, 0), Vector(2, -2, 0)))  # at y = 2 it stands at x = 6
    assert gradient_share(slanted, (3, 2, 1)) == pytest.approx(0.5)
