"""Views, packing and advice, without Blender."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from camon_addon.impostors import advice
from camon_addon.impostors.packing import pack_grid, pack_tight
from camon_addon.impostors.plan import plan_sprites
from camon_addon.impostors.recipe import Recipe
from camon_addon.impostors.sprites import outline_of
from camon_addon.impostors.views import axes_of, directions_of, mirror_views, step_between_views


def test_octahedral_grids_follow_the_usual_formulas():
    corners = directions_of(Recipe("hemi", 3))[[0, 2, 4, 6, 8]]
    assert corners.tolist() == [[0, 0, -1], [1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, 0, 1]]
    assert directions_of(Recipe("octa", 3))[[0, 1, 4, 5]].tolist() == [[0, -1, 0], [0, 0, -1], [0, 1, 0], [1, 0, 0]]


@given(st.sampled_from(["ring", "hemi", "octa"]), st.integers(2, 17))
def test_every_view_has_its_mirror_image(layout, views):
    recipe = Recipe(layout, views, (0.0, 30.0))
    directions = directions_of(recipe)
    assert directions[mirror_views(recipe)] == pytest.approx(directions * (-1, 1, 1), abs=1e-9)


def uses_of(packing):
    pages = [np.zeros(size[::-1], dtype=int) for size in packing.pages]
    for (page, x, y), (wide, high) in zip(packing.places, packing.slots, strict=True):
        pages[page][y : y + high, x : x + wide] += 1
    assert sum(page.sum() for page in pages) == packing.slots.prod(axis=1).sum()
    assert all(side & (side - 1) == 0 for size in packing.pages for side in size)
    return max(page.max() for page in pages)


@given(st.lists(st.tuples(st.integers(1, 100), st.integers(1, 100)), min_size=1, max_size=80), st.integers(0, 3))
def test_packed_slots_lie_apart_on_the_mip_grid(sizes, mips):
    packing = pack_tight(np.array(sizes), 256, 4, 2**mips)
    assert uses_of(packing) == 1
    assert not (packing.places[:, 1:] % 2**mips).any()
    assert (packing.slots >= np.add(sizes, 8)).all()


@given(st.integers(1, 300), st.integers(8, 100), st.integers(1, 20))
def test_grid_cells_lie_apart(count, cell, columns):
    assert uses_of(pack_grid(count, cell, columns, 512)) == 1


@pytest.mark.parametrize(("views", "cell", "budget"), [(12, 128, 0), (16, 256, 0), (5, 40, 0), (12, 128, 9)])
def test_a_godot_grid_fills_exactly_one_page(views, cell, budget):
    recipe = Recipe("hemi", views, cell=cell, budget=budget, packing="grid", convention="godot", page_size=512)
    recipe = plan_sprites(recipe, [np.random.default_rng(0).uniform(-1, 1, (9, 3))]).recipe
    cell = 64 - 2**recipe.mips if budget else cell  # four maps of 12 cells of 64 px would be 9 MiB before their headers
    packing = pack_grid(views**2, recipe.cell, views, recipe.page_side)
    assert packing.pages == [(views * cell, views * cell)]
    assert packing.places.tolist() == [[0, x * cell, y * cell] for y in range(views) for x in range(views)]


def test_the_top_view_of_an_odd_godot_grid_has_minus_x_to_its_right():
    camon, godot = (axes_of(directions_of(Recipe("hemi", 3, convention=name))) for name in ("camon", "godot"))
    assert godot[4] == pytest.approx(np.array([(-1, 0, 0), (0, 0, 1), (0, 1, 0)]), abs=1e-3)
    assert np.array_equal(np.delete(camon, 4, axis=0), np.delete(godot, 4, axis=0))


def test_full_pages_are_four_fifths_sprite():
    sizes = np.random.default_rng(0).integers((60, 90), (115, 126), (480, 2))
    packing = pack_tight(sizes, 1024, 2, 4)
    filled = np.bincount(packing.places[:, 0], sizes.prod(axis=1)) / 1024**2
    assert len(filled) > 3
    assert filled[:-1].min() >= 0.8


def test_a_budget_gives_the_largest_cell_that_fits():
    hulls = [np.random.default_rng(frame).uniform((-0.4, 0, -0.3), (0.4, 1.8, 0.3), (50, 3)) for frame in range(10)]
    recipe = Recipe("ring", 16, maps=("albedo",), page_size=128, mip_levels=0, budget=2)
    cell, twins = plan_sprites(recipe, hulls, np.roll(np.arange(10), 5)).recipe.cell, np.roll(np.arange(10), 5)
    plans = [plan_sprites(recipe._replace(budget=0, cell=size), hulls, twins) for size in (cell, cell + 1)]
    pages = [len(pack_tight(plan.windows[plan.stored, 2:], 128, 1, 1).pages) for plan in plans]
    assert (len(plans[0].stored), pages[0] < 32 <= pages[1]) == (80, True)


def test_the_outline_holds_every_covered_texel_and_cuts_the_corners():
    rows, columns = np.indices((40, 40)) + 0.5
    corners = outline_of((np.hypot(rows - 20, columns - 20) < 19).astype(int))
    edges = np.roll(corners, -1, axis=0) - corners
    inside = np.column_stack([columns.ravel(), rows.ravel()])[np.hypot(rows - 20, columns - 20).ravel() < 19]
    offsets = inside[:, None] - corners
    assert (edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0] > 0).all()
    assert (corners[:, 0] * edges[:, 1] - corners[:, 1] * edges[:, 0]).sum() / 2 < 0.88 * 38**2


def test_the_advised_cell_and_switch_distance_agree():
    screen = advice.Screen(1000, math.radians(90), 2)
    assert advice.switch_distance(0.02, screen) == pytest.approx(5)
    assert advice.cell_for(128 * 0.02, 5, screen) == 128
    assert [advice.step_for(128, screen, blends) for blends in (False, True)] == [6, 22.5]
    assert step_between_views(Recipe("ring", 60)) == 6
    assert advice.texture_bytes(Recipe("hemi", 16, packing="grid")) == 4 * 4 * 2048**2


@pytest.mark.parametrize("views", [3, 5, 8, 16])
def test_a_grid_keeps_to_its_budget(views):
    hulls = [np.random.default_rng(frame).uniform(-1, 1, (9, 3)) for frame in range(10)]
    plan = plan_sprites(Recipe("ring", views, maps=("albedo",), packing="grid", page_size=256, budget=0.3), hulls)
    assert len(pack_grid(len(plan.stored), plan.recipe.cell, views, 256).pages) == 1


@pytest.mark.parametrize(
    ("step", "blends", "words", "is_fine"),
    [
        (6, False, "6° apart.", True),
        (10, False, "jerky", False),
        (22.5, True, "blending hides", True),
        (30, True, "blending softens", True),
        (180, True, "too far for blending", False),
    ],
)
def test_advice_promises_no_more_of_blending_than_it_does(step, blends, words, is_fine):
    text, verdict = advice.verdict_on_step(step, blends)
    assert words in text and verdict == is_fine


def test_advice_gives_a_tiny_bake_a_size():
    assert [advice.memory_label(size) for size in (100, 40_000, 2.5 * 2**20)] == ["1 KiB", "40 KiB", "2.5 MiB"]
