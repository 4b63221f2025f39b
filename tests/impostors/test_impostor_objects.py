"""Stand-ins, crowds and replacements, as Cycles renders them."""

import math
from pathlib import Path

import addon_utils
import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector
from scipy.spatial.distance import pdist
from support import scenes
from support.bakes import configure, painted, principled
from support.faults import open_yard
from support.footage import inventory

from camon_addon import api
from camon_addon.blender.data.blend_files import save_blend
from camon_addon.blender.data.images import read_image
from camon_addon.blender.data.nodes import emptied
from camon_addon.blender.impostors.cards import stand_ins
from camon_addon.blender.impostors.sources import baked_file
from camon_addon.blender.levels.creating import new_rail
from camon_addon.blender.properties.part_roles import release


@pytest.fixture(scope="module")
def town_file(tmp_path_factory):
    """A lopsided tower seen from all round, and a walker on a rig that travels a metre a second."""
    folder = tmp_path_factory.mktemp("town")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    tower = painted(scenes.hero(name="Tower", size=(1, 1, 2)), principled(0.8, Roughness=1))
    painted(scenes.box("Porch", (0.8, 0.6, 0.8), (0.9, 0, 0.4), tower), principled((0.8, 0.02, 0.02)))
    configure(tower, layout="HEMI", views=7, cell=48, page_size="256")
    bpy.ops.object.armature_add(location=(0, 30, 0))
    rig = bpy.context.object
    rig.name = "Walker"
    body = painted(scenes.hero(name="Body"), principled(0.8, Roughness=1))
    body.parent, body.modifiers.new("Rig", "ARMATURE").object = rig, rig
    body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    scenes.animate(rig.pose.bones[0], "location", {0: (0, 0, 0), 24: (0, 0, 1)})
    scenes.animate(rig.pose.bones[0], "scale", {0: (1, 1, 1), 12: (1, 0.5, 1), 24: (1, 1, 1)})
    configure(rig, layout="RING", views=8, rings=2, cell=32, frames=8, mirror="AUTO")
    api.bake_impostor([tower, rig], folder)
    save_blend(folder / "town.blend")
    return folder / "town.blend"


@pytest.fixture
def town(town_file):
    bpy.ops.wm.open_mainfile(filepath=str(town_file))
    scene = bpy.context.scene
    scene.render.engine, scene.render.film_transparent, scene.view_settings.view_transform = "CYCLES", True, "Standard"
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 8, False, 0
    scene.render.filepath = str(town_file.with_name("frame.png"))
    sun = scenes.add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 3, (0, math.radians(50), 0)  # from +X
    look_from((0, -20, 1))
    return scene


def look_from(eye, at=(0, 0, 1), width=4):
    camera = scenes.camera()
    camera.location, camera.rotation_euler = eye, (Vector(at) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    camera.data.lens = 36 * math.dist(eye, at) / width
    return camera


def rendered():
    bpy.ops.render.render(write_still=True)
    return read_image(Path(bpy.context.scene.render.filepath))


def swap(name):
    """The stand-in, in the place of its source."""
    source, card = bpy.data.objects[name], api.create_impostor(name)
    card.location = source.location
    for obj in (source, *source.children):
        obj.hide_render = True
    return card


def overlap(first, second):
    return ((first > 0.5) & (second > 0.5)).sum() / ((first > 0.5) | (second > 0.5)).sum()


def test_a_stand_in_picks_its_view_across_a_cut_and_takes_the_light(town):
    for frame, eye in enumerate([(14, -14, 5), (-16, 9, 9), (1, -2, 20)], 1):
        town.timeline_markers.new("Cut", frame=frame).camera = look_from(eye)
    bpy.data.objects["Tower"].rotation_euler.z = 0.5

    def frames():
        return [(town.frame_set(frame), rendered())[1] for frame in (1, 2, 3)]

    meshes = frames()
    swap("Tower").rotation_euler.z = 0.5
    for mesh, card in zip(meshes, frames(), strict=True):
        both = np.minimum(mesh, card)[..., 3] > 0.9
        assert overlap(mesh[..., 3], card[..., 3]) > 0.8
        assert np.abs(mesh - card)[both][:, :3].mean() < 0.13


def test_under_a_side_sun_the_shadow_is_whole_and_from_above_the_feet_show(town):
    painted(scenes.floor(), principled((0.02, 0.02, 0.8), Roughness=1))
    look_from((0, -14, 12), (-0.7, 0, 0.5), 6)
    mesh = rendered()
    swap("Tower")
    card = rendered()
    ground = [image[..., 2] - image[..., 0] for image in (mesh, card)]
    assert overlap(*(1.0 * (blue < 0.3) for blue in ground)) > 0.8
    assert (ground[0] < 0.3).mean() > 0.1


@pytest.mark.parametrize("slope", [-25, -10, 10, 25])
def test_on_a_slope_the_shadow_is_whole_and_attached(town, slope):
    painted(scenes.floor(), principled((0.02, 0.02, 0.8), Roughness=1)).rotation_euler.y = math.radians(slope)
    look_from((0, -14, 12), (-1, 0, 0.5), 6)
    mesh = rendered()
    swap("Tower")
    shadows = ((image[..., :3].max(axis=-1) < 0.1) * 1.0 for image in (mesh, rendered()))
    assert overlap(*shadows) > 0.8


@pytest.mark.parametrize("is_orthographic", [False, True])
@pytest.mark.parametrize("other_is_card", [False, True])
def test_a_card_meets_a_wall_or_another_card_by_its_depth(town, other_is_card, is_orthographic):
    """The red porch reaches out towards the camera, through something that hides the tower's middle."""
    lens = look_from((20, 0, 1), width=3).data
    lens.type, lens.ortho_scale = "ORTHO" if is_orthographic else "PERSP", 3
    if other_is_card:
        other = api.create_impostor("Tower")
        other.location, other.rotation_euler.z, other.scale = (0.7, 0, 0), math.pi, (0.1, 2, 1)
    else:
        painted(scenes.box("Wall", (0.1, 2, 2), (0.7, 0, 1)), principled(0.8))
    mesh = rendered()
    swap("Tower")
    porches = [(image[..., 0] > 2 * image[..., 1]) * 1.0 for image in (mesh, rendered())]
    assert porches[0].sum() > 80 and overlap(*porches) > 0.8


def test_a_foot_below_the_origin_does_not_bury_the_card_that_casts_eevees_shadow(town, tmp_path):
    sunk = painted(scenes.hero(name="Sunk"), principled(0.8))
    sunk.data.transform(Matrix.Translation((0, 0, -0.1)))
    api.bake_impostor(configure(sunk, layout="RING", views=4, cell=16), tmp_path)
    cards = swap("Sunk").evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    kinds = zip(cards.vertices, cards.attributes["is_seen"].data, cards.attributes["is_in_front"].data, strict=True)
    assert min(vertex.co.z for vertex, seen, in_front in kinds if not (seen.value or in_front.value)) > 0.02


def test_a_card_lies_in_its_own_shadow_where_the_mesh_does(town):
    town.objects["Sun"].rotation_euler.y = math.radians(-65)  # the tower shades the porch's roof
    look_from((8, -8, 16), (0.9, 0, 0.8), 3)
    mesh = rendered()
    swap("Tower")
    roof = np.s_[22:26, 22:26, 0]
    assert mesh[roof].max() < 0.1 and rendered()[roof].mean() < 0.15
    town.objects["Sun"].rotation_euler.y *= -1
    assert rendered()[roof].mean() > 0.4


def test_an_animated_stand_in_picks_its_frame(town):
    look_from((0, 10, 1), (0, 30, 1), 3)
    swap("Walker")
    bpy.data.objects["Tower"].hide_render = True
    areas = [(town.frame_set(frame), rendered()[..., 3].sum())[1] for frame in (0, 6, 12, 24)]
    assert np.divide(areas, areas[0]) == pytest.approx((1, 0.75, 0.5, 1), abs=0.08)


def crowd_state(crowd):
    """Where its cards stand, and its real meshes."""
    graph = bpy.context.evaluated_depsgraph_get()
    mesh = crowd.evaluated_get(graph).data
    matrices = (
        np.array([item.value for item in mesh.attributes["transform"].data]) if mesh.vertices else np.empty((0, 4, 4))
    )
    near = [
        (i.matrix_world @ Vector(i.object.bound_box[0]), i.object.dimensions.z)
        for i in graph.object_instances
        if i.is_instance and i.object.type == "MESH"
    ]
    _, first = np.unique(matrices.reshape(-1, 16), axis=0, return_index=True)  # each member has several vertices
    return matrices[np.sort(first)], near


def test_a_crowd_on_a_surface_varies_and_has_real_meshes_nearby(town):
    ground = scenes.floor(60)
    town.camon.impostors.screen_height = 200
    scenes.select(bpy.data.objects["Walker"], ground)
    bpy.ops.camon.create_crowd(count=300)
    cards, near = crowd_state(bpy.context.active_object)
    assert (len(cards) + len(near), len(near) > 10, np.abs(cards[:, 2, 3]).max() < 1e-4) == (300, True, True)
    distances = np.linalg.norm(cards[:, :2, 3] - (0, -20), axis=1)
    assert max(math.dist(place[:2], (0, -20)) for place, _ in near) < distances.min() + 1
    assert np.ptp(np.arctan2(cards[:, 1, 0], cards[:, 0, 0])) > 6
    assert len({round(height, 2) for _, height in near}) >= 4


def test_near_meshes_stay_in_place_when_the_file_is_opened_again(town, tmp_path):
    town.camon.impostors.screen_height = 4000
    name = api.create_crowd("Walker", scenes.floor(10), count=5).name
    town.frame_set(2)
    before = [place[:] for place, _ in crowd_state(bpy.data.objects[name])[1]]
    save_blend(tmp_path / "saved.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    after = [place[:] for place, _ in crowd_state(bpy.data.objects[name])[1]]
    assert len(before) == 5 and np.allclose(before, after, atol=1e-4)


def places_of(crowd):
    return crowd_state(crowd)[0][:, :2, 3]


def test_a_crowd_keeps_its_distance_and_stays_out_of_buildings_as_they_stand(town):
    town.camon.impostors.screen_height = 16
    house, fence = scenes.box("House", (8, 6, 4), (-6, 5, 2)), scenes.box("Fence", (0.05, 12, 1), (7, 0, 0.5))
    scenes.box("Rug", (4, 4, 0.05), (0, -7, 0))
    scenes.box("Hall Roof", (30, 30, 0.1), (0, 0, 9))
    api.replace_with_impostors("Tower")
    crowd = api.create_crowd("Walker", scenes.floor(24), count=350)

    def within(obj):
        return (np.abs(places_of(crowd) - obj.location[:2]) < np.array(obj.dimensions[:2]) / 2 + 0.2).all(axis=1).sum()

    assert len(places_of(crowd)) == 350 and pdist(places_of(crowd)).min() > 0.49
    assert (within(house), within(fence), (np.abs(places_of(crowd)) < 0.7).all(axis=1).sum()) == (0, 0, 0)
    assert within(bpy.data.objects["Rug"]) > 5
    house.location.y = -6
    assert within(house) > 20
    bpy.context.view_layer.objects.active = crowd
    bpy.ops.camon.find_obstacles()
    assert within(house) == 0
    bpy.context.view_layer.objects.active = house
    with pytest.raises(RuntimeError, match="is no crowd"):
        bpy.ops.camon.find_obstacles()


@pytest.mark.parametrize("count", [30, 100])
def test_walkers_keep_their_distance_in_a_thin_stream_and_a_dense_one(town, count):
    release(path := new_rail(town, "Path", [(0, 0, 0), (20, 0, 0)]))
    town.camon.impostors.screen_height = 16
    town.camera.location.y = -200
    places = places_of(api.create_crowd("Walker", path, count=count))
    assert len(places) == count and pdist(places).min() > 0.49 and 0.5 < np.ptp(places[:, 1]) < 1.01


def test_on_curves_they_face_their_way_at_the_clips_speed_and_meshes_match_cards(town):
    release(path := new_rail(town, "Path", [(-2, 0, 0), (200, 0, 0)]))
    town.camon.impostors.screen_height = 16
    crowd = api.create_crowd("Walker", path, count=1, tint=1)
    places = [(town.frame_set(frame), crowd_state(crowd)[0][0])[1] for frame in (1, 13)]
    assert places[1][:3, 3] - places[0][:3, 3] == pytest.approx((0.5, 0, 0), abs=0.01)
    assert places[0][:3, :3] @ (0, -1, 0) == pytest.approx((1, 0, 0), abs=1e-3)
    town.frame_set(15)
    place = crowd_state(crowd)[0][0][:3, 3]
    look_from(place + np.array((14, -14, 1)), place + np.array((0, 0, 1)), 3)
    card = rendered()
    crowd.hide_render, town.camon.impostors.screen_height = True, 4000
    api.create_crowd("Walker", path, count=1, tint=1)
    mesh = rendered()
    assert overlap(card[..., 3], mesh[..., 3]) > 0.8
    colours = [image[image[..., 3] > 0.9][:, :3].mean(axis=0) for image in (card, mesh)]
    assert np.ptp(colours[0]) > 0.2
    assert colours[0] == pytest.approx(colours[1], abs=0.1)


def test_near_meshes_of_a_frame_range_loop_in_place_in_their_own_phases(scene, tmp_path):
    root = scenes.add_object("Cart", None)
    scenes.animate(
        scenes.box("Load", (1, 1, 1), (0, 0, 0), root), "location", {10: (0, 0, 0.5), 14: (0, 0, 1.5), 18: (0, 0, 0.5)}
    )
    scenes.animate(root, "location", {1: (9, 9, 0), 10: (5, 0, 0), 18: (5, -2, 0)})
    api.bake_impostor(
        configure(root, animation="RANGE", frame_start=10, frame_end=18), tmp_path, layout="ring", views=1, cell=16
    )
    scenes.camera()
    crowd = api.create_crowd(root, scenes.box("Spot", (0.001, 0.001, 0.001), (0, 0, 0)), count=30)
    for frame in (3, 44):
        scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        places = np.array(
            [
                i.matrix_world.translation[:]
                for i in graph.object_instances
                if i.parent and i.parent.original == crowd and i.object.type == "MESH"
            ]
        )
        assert (len(places), np.abs(places[:, :2]).max(), np.ptp(places[:, 2])) == pytest.approx((30, 0, 1), abs=0.01)


def test_thirty_cards_deep_stay_clear(town):
    swap("Tower").location.y = 40
    for y in range(30):
        api.create_impostor("Tower").location = (-1.1, y, -0.5)
    town.render.film_transparent, town.world = False, bpy.data.worlds.new("White")
    sky = emptied(town.world)
    sky.node("ShaderNodeOutputWorld", sky.node("ShaderNodeBackground", 1.0))
    bpy.context.view_layer.update()
    x, y, _ = world_to_camera_view(town, town.camera, Vector((-0.05, 0, 1.2)))
    for obj in (bpy.data.objects["Tower Impostor"], bpy.data.objects["Body"]):
        obj.hide_render = True
    assert rendered()[int((1 - y) * 48), int(x * 48), :3].min() > 0.95


def test_replace_swaps_every_copy_and_restores_it(town):
    tower = bpy.data.objects["Tower"]
    scenes.select(tower, tower.children[0])
    bpy.ops.object.duplicate(linked=True)
    twin = bpy.data.objects["Tower.001"]
    twin.location, twin.rotation_euler.z, twin.scale = (-2, 3, 0), 2, (0.7, 0.7, 0.7)
    scenes.add_object("Bare", tower.data, (0, 0, 50))  # without the porch, it is another asset
    look_from((10, -30, 10), width=6)
    api.create_impostor("Tower").hide_render = True
    mesh, before = rendered(), inventory()
    town.camon.impostors.screen_height = 100
    assert api.replace_with_impostors("Tower") == 2
    assert (twin.children[0].hide_render, overlap(mesh[..., 3], rendered()[..., 3]) > 0.8) == (True, True)
    bpy.ops.camon.restore_meshes()
    assert (inventory(), twin.hide_viewport) == (before, False)
    town.camon.impostors.screen_height = 4000
    api.replace_with_impostors("Tower")
    assert overlap(mesh[..., 3], rendered()[..., 3]) > 0.99


def test_compare_measures_overlap_and_colour_and_notices_a_change(town):
    exact = api.compare_impostor("Tower", at_baked_views=True, views=3)
    assert (exact.overlap > 0.97, exact.colour_error < 3, read_image(Path(exact.picture)).shape) == (
        True,
        True,
        (144, 144, 4),
    )
    bpy.data.objects["Porch"].scale.z = 3
    assert api.compare_impostor("Tower", views=3).overlap < 0.9


def test_using_an_impostor_needs_a_bake_and_its_files(town, tmp_path):
    with pytest.raises(api.CamOnError, match="no impostor yet"):
        api.create_impostor(scenes.floor())
    bpy.data.objects["Tower"].camon.impostor.result.path = str(tmp_path / "gone.impostor.json")
    scenes.select(bpy.data.objects["Tower"])
    before = inventory()
    with pytest.raises(RuntimeError, match="Cannot read"):
        bpy.ops.camon.create_impostor()
    assert inventory() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.create_crowd("Tower", "Porch", count=0), "count must be from 1"),
        (lambda: api.create_crowd("Tower", "Porch", seed=2**31), "seed must be from 0"),
        (lambda: api.create_crowd("Tower", "Porch", tint=math.nan), "tint must be from 0"),
        (lambda: api.create_crowd("Tower", scenes.collection("Ground", scenes.floor())), "somewhere to stand"),
        (lambda: api.compare_impostor("Tower", views=0), "views must be from 1"),
        (lambda: api.compare_impostor("Tower", seed=-1), "seed must be from 0"),
        (lambda: api.create_impostor(configure(bpy.data.objects["Tower"], format_version=2)), "newer version"),
    ],
)
def test_bad_arguments_are_named(town, call, message):
    with pytest.raises(api.CamOnError, match=message):
        call()


def test_a_collection_that_was_emptied_after_its_bake_still_has_cards(town):
    gone = scenes.collection("Gone")
    gone.camon.impostor.result.path = bpy.data.objects["Walker"].camon.impostor.result.path
    assert api.create_impostor(gone).modifiers


def test_replace_hides_a_copy_that_only_renders_and_passes_over_those_that_do_not(town):
    copies = [bpy.data.objects["Tower"].copy() for _ in range(3)]
    for index, copy in enumerate(copies):
        (porch := bpy.data.objects["Porch"].copy()).parent = copy
        town.collection.children.link(holder := bpy.data.collections.new(f"Holder {index}"))
        holder.objects.link(copy)
        holder.objects.link(porch)
    copies[0].hide_viewport = bpy.data.collections["Holder 1"].hide_render = True
    scenes.collection(
        "Widgets", scenes.box("Widget", (1, 1, 1), (0, 0, 0), bpy.data.objects["Tower"])
    ).hide_render = True
    town.view_layers[0].layer_collection.children["Holder 2"].exclude = True
    assert (api.replace_with_impostors("Tower"), [copy.hide_render for copy in copies]) == (2, [True, False, False])
    api.restore_meshes()
    assert (copies[0].hide_render, copies[0].hide_viewport) == (False, True)


def test_duplicates_of_a_baked_source_are_not_each_compared_with_all_the_others(tmp_path, monkeypatch):
    scene, keyed, asset_key = open_yard(tmp_path), [], stand_ins.asset_key
    for _ in range(20):
        scene.collection.objects.link(scene.objects["Crate"].copy())
    monkeypatch.setattr(stand_ins, "asset_key", lambda *arguments: keyed.append(1) or asset_key(*arguments))
    assert (api.replace_with_impostors(), len(keyed) < 50) == (21, True)


@pytest.mark.slow
def test_cards_are_made_without_cycles(tmp_path):
    open_yard(tmp_path)
    addon_utils.disable("cycles")
    try:
        assert api.create_impostor("Crate").modifiers
    finally:
        addon_utils.enable("cycles")


@pytest.mark.slow
def test_a_new_bake_reaches_the_stand_ins_that_are_there(town, tmp_path):
    card, tower = swap("Tower"), bpy.data.objects["Tower"]
    before, name, tower.hide_render = rendered()[..., 3].sum(), tower.camon.impostor.result.cards.name, False
    api.bake_impostor(tower, tmp_path, layout="ring", views=1, cell=32)
    tower.hide_render = True
    assert card.modifiers[0].node_group.nodes["Group"].node_tree == tower.camon.impostor.result.cards
    assert tower.camon.impostor.result.cards.name == name and 0.3 < rendered()[..., 3].sum() / before < 0.9


def test_an_override_finds_the_bake_beside_its_library(tmp_path):
    open_yard(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "yard.blend"), link=True) as (_, wanted):
        wanted.objects = ["Crate"]
    assert baked_file(wanted.objects[0].override_create())[0] == tmp_path / "out/Crate.impostor.json"
