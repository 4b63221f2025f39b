"""Large bakes: what is refused, and what spares work without changing the result."""

import numpy as np
import pytest
from support import scenes
from support.bakes import bake_here
from support.capped import refusal

from camon_addon.blender.data.nodes import Graph, geometry_group
from camon_addon.core.errors import CamOnError
from camon_addon.geometry.arrays import transform
from camon_addon.impostors import limits
from camon_addon.impostors.bounding_points import InstancedShape, bounding_directions, outermost
from camon_addon.impostors.recipe import Recipe
from camon_addon.impostors.views import axes_of, directions_of


def test_subdivision_is_counted_before_it_is_done(tmp_path):
    message = refusal(f"""
        smooth = scenes.hero().modifiers.new("Smooth", "SUBSURF")
        smooth.levels, smooth.render_levels = 0, 11
        api.bake_impostor("Hero", {str(tmp_path)!r})
    """)
    assert "'Hero' has 50,331,648 triangles" in message
    assert not list(tmp_path.iterdir())


def test_pages_beyond_the_memory_are_refused_before_the_bake_starts(tmp_path):
    message = refusal(f'api.bake_impostor(scenes.hero(), {str(tmp_path)!r}, layout="octa", views=100, cell=16384)')
    assert "10,000 sprites of 16384 px" in message


def test_a_request_too_large_for_memory_is_refused_with_the_numbers():
    with pytest.raises(CamOnError, match=r"4,096 sprites of 8192 px in 4 maps need about [\d.]+ GB.*spare [\d.]+ GB"):
        limits.check_memory([Recipe("octa", 64, cell=8192, page_size=8192)])


def test_a_budget_is_weighed_by_the_cell_that_it_leads_to():
    with pytest.raises(CamOnError, match=r"32768 px.*smaller budget"):
        limits.check_memory([Recipe("ring", 1, page_size=16384, budget=1e7)])


def test_too_many_sprites_are_refused():
    with pytest.raises(CamOnError, match="129,600 sprites, and CamOn takes up to 100,000"):
        limits.check_recipe(Recipe("octa", 360))


@pytest.mark.parametrize(("name", "most", "found"), [("TRIANGLES", 11, "12 triangles"), ("INSTANCES", 50, "instances")])
def test_what_nodes_make_is_counted_before_it_is_rendered(scene, tmp_path, monkeypatch, name, most, found):
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=most))
    graph, source = Graph(geometry_group("Row", {})), scenes.hero()
    line, cube = graph.node("GeometryNodeMeshLine", 100), graph.node("GeometryNodeMeshCube")
    graph.node("NodeGroupOutput", graph.node("GeometryNodeInstanceOnPoints", line, Instance=cube))
    source.modifiers.new("Row", "NODES").node_group = graph.tree
    with pytest.raises(CamOnError, match=f"'Hero' has .*{found}, and CamOn takes up to {most}"):
        bake_here(source, tmp_path)


def test_the_outermost_points_reach_as_far_as_all_in_every_view():
    random, axes, shapes = np.random.default_rng(0), axes_of(directions_of(Recipe("octa", 6))), []
    for points, copies, size in ((5000, 1, 1.0), (20, 3000, 0.1)):
        matrices = np.tile(np.eye(4), (copies, 1, 1))
        matrices[:, :3] = random.normal(size=(copies, 3, 4)) * [size, size, size, 1]
        shapes.append(InstancedShape(random.normal(0.5, 0.6, (points, 3)), matrices))
    everything = np.concatenate([transform(matrix, points) for points, matrices in shapes for matrix in matrices])
    few, along = outermost(shapes, bounding_directions(axes)), np.concatenate([np.eye(3), *axes[:, :2]]).T
    assert len(few) <= 2 * along.shape[1]
    for bound in (np.min, np.max):
        assert bound(few @ along, axis=0) == pytest.approx(bound(everything @ along, axis=0))
