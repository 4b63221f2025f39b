"""The impostor and crowd nodes, as real Godot draws them. One run renders every picture."""

import json
from functools import reduce
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from support import godot
from support.impostor_models import DIRECTIONS, MODELS, build, drawn_in_blender
from support.impostor_stages import SHADING_SUNS, SHARES, SUNS, all_stages

from camon_addon.blender.impostors.child.comparing import measure

pytestmark = pytest.mark.godot
LAYOUTS = ("ring", "hemi", "octa")
# A change to the ring's file, and what the error says.
FAULTS = {
    "newer": (["version"], 2, "has format version 2, and this add-on reads up to 1"),
    "other": (["format"], "camon-level", "format is not camon-impostor"),
    "layout": (["layout"], "cube", "layout must be one of ring, hemi, octa"),
    "cell": (["cell"], 0, "cell must be from 1"),
    "centre": (["centre"], [0, 1, 0], "centre must be an object"),
    "pivot": (["sprites", 3, "pivot_x"], None, "sprites[3].pivot_x must be a number"),
    "page": (["sprites", 3, "page"], 9, "sprites[3] must lie within a page"),
    "order": (["sprites", 3, "view"], 4, "sprites[3] must be in order"),
    "count": (["columns"], 5, "one sprite for each view and frame"),
    "clip": (["clips", 1, "first"], 6, "'Bow' must keep its frames below 7"),
    "rings": (["elevations"], [0, 0, 0], "elevations must rise"),
    "cutoffs": (["alpha_cutoffs"], [], "alpha_cutoffs must hold one number"),
    "pages": (["pages"], [], "must hold an albedo map"),
    "outside": (["pages", 0, "files", 0, "file"], "../hemi/it_albedo.png", "files in the same folder"),
    "lost": (["pages", 0, "files", 1, "file"], "lost.tga", "'lost.tga' is missing"),
    "resized": (["pages", 0, "width"], 4096, "is not 4096 by"),
}


def read_files(project):
    text = (project / "ring" / "it.impostor.json").read_text(encoding="utf-8")
    texts = {"windows": "\ufeff" + json.dumps(json.loads(text), indent=1).replace("\n", "\r\n")}
    texts |= {"cut": text[:500], "list": "[]"}
    for name, (keys, value, _) in FAULTS.items():
        data = json.loads(text)
        reduce(lambda part, key: part[key], keys[:-1], data)[keys[-1]] = value
        texts[name] = json.dumps(data)
    for name, changed in texts.items():
        (project / "ring" / f"{name}.impostor.json").write_bytes(changed.encode())
    request = {name: {"file": f"res://ring/{name}.impostor.json"} for name in [*texts, "absent", "it"]}
    request |= {"misnamed": request["it"] | {"clip": "Run"}, "nobody": request["it"] | {"member": 2}}
    request["itself"] = request["it"] | {"mesh": "."}
    request["stopped"] = request["it"] | {"stops": "Bow"}
    return godot.run_script(project, "impostor_files.gd", request)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project, scratch = godot.new_project(tmp_path_factory.mktemp("project")), tmp_path_factory.mktemp("scratch")
    built = {name: build(name, project, scratch) for name in MODELS}
    impostors = {name: impostor for name, (impostor, _) in built.items()}
    godot.compress_pages(project / "deep" / "it.impostor.json")
    godot.import_files(project)
    stages = all_stages(impostors)
    stages["automatic stretched"] = stages["automatic near"] | {"size_2d": 32}
    return SimpleNamespace(
        impostors=impostors,
        reads=godot.run_script(project, "impostor_pictures.gd", stages, draws=True),
        pictures={name: np.array(Image.open(project / "pictures" / f"{name}.png")) / 255 for name in stages},
        blender={name: measure(*drawn_in_blender(*built[name])) for name in (*LAYOUTS, "deep")},
        files=read_files(project),
        gliding=godot.run_script(project, "crowd_interpolation.gd", {}, draws=True, options=("--fixed-fps", 40)),
    )


@pytest.fixture
def pictures(run):
    return run.pictures


def covered(picture):
    return picture[..., 3] >= 0.5


def brightness(picture):
    return picture[..., :3].mean(axis=-1)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def compared(pictures, name):
    return measure(pictures[f"{name} mesh"][None], pictures[f"{name} card"][None])


def members(picture):
    return np.hsplit(picture[96:160], 4)


def pose_of(pictures, picture):
    """Which of the mesh's poses has this outline."""
    poses = ("Walk 0", "Walk 0.25", "Walk 0.75", "Bow 0.5", "Bow 1")
    best, pose = max((overlap(covered(picture), covered(pictures[f"{pose} mesh"])), pose) for pose in poses)
    assert best > 0.85
    return pose


def test_the_models_use_what_the_format_offers(run):
    ring, hemi, octa = (run.impostors[name] for name in LAYOUTS)
    assert [impostor.layout for impostor in (ring, hemi, octa)] == list(LAYOUTS)
    assert sum(sprite.mirrored for sprite in ring.sprites) > len(ring.sprites) / 3
    assert len(hemi.pages) > 1 and hemi.sprites[0].width < hemi.cell and hemi.mip_levels == 2
    assert octa.normal_encoding == "view_flipped_x" and octa.sprites[0].width == octa.cell


@pytest.mark.parametrize("layout", LAYOUTS)
def test_overlap_from_eight_sides_and_above_is_as_in_blender(run, layout):
    names = [f"{layout} {view} east" for view in range(len(DIRECTIONS))]
    found = measure(*(np.array([run.pictures[f"{name} {kind}"] for name in names]) for kind in ("mesh", "card")))
    assert found.overlap == pytest.approx(run.blender[layout].overlap, abs=0.03)
    # These pictures are lit, so errors in the blended normals count too. The grids measure 8.5. The ring, whose views
    # are 30° to 40° apart on a model with thin limbs, measures 13.2, although its albedo alone is off by only 1.2.
    assert found.overlap > 0.85 and found.colour_error < (15 if layout == "ring" else 10)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_view_is_lit_from_the_same_side_as_the_mesh(pictures, layout):
    for view in range(len(DIRECTIONS)):
        meshes, cards = ([pictures[f"{layout} {view} {side} {kind}"] for side in SUNS] for kind in ("mesh", "card"))
        both = covered(meshes[0]) & covered(cards[0])
        mesh, card = ((brightness(east) - brightness(west))[both] for east, west in (meshes, cards))
        is_clear = np.abs(mesh) > 0.1
        assert is_clear.sum() > 30
        # The grids' worst view measures 0.95. The ring's is from straight above, beyond its highest ring, at 0.86.
        assert np.mean(np.sign(mesh) == np.sign(card), where=is_clear) > (0.8 if layout == "ring" else 0.9), view


@pytest.mark.parametrize("name", ["turned", "facing aside", "below", "flat", "edge", "far", "lamp"])
def test_placements_cameras_and_maps_match_the_mesh(pictures, name):
    found = compared(pictures, name)
    # Lit colour measures 11.9 when stretched and tilted, 13.5 from below, and at most 9.7 in the other pictures.
    assert found.overlap > 0.85 and found.colour_error < (15 if name in ("turned", "below") else 11)


def test_a_crowd_faces_plus_z_whichever_way_its_source_does(pictures):
    found = measure(pictures["facing aside mesh turned"][None], pictures["facing aside crowd"][None])
    assert found.overlap > 0.85 and found.colour_error < 10


def test_members_glide_between_physics_ticks_unless_they_are_reset(run):
    places = run.gliding
    assert len({round(x, 3) for x in places["gliding"] if x % 1}) > 3 and places["gliding"] == sorted(places["gliding"])
    assert all(x % 1 == 0 for name in ("reset", "off") for x in places[name]) and max(places["reset"]) > 2


def test_a_flipped_instance_is_the_mirror_image(pictures):
    found = measure(pictures["flipped mesh"][None, :, ::-1], pictures["flipped card"][None])
    assert found.overlap > 0.9 and found.colour_error < 10


def test_the_lit_map_ignores_lights_and_no_normal_map_means_upwards(pictures):
    lit = pictures["lamp lit"]
    assert np.array_equal(lit, pictures["lamp lit in the dark"])
    assert np.ptp(brightness(lit)[32:][covered(lit)[32:]]) > 0.3  # the albedo is flat there
    noon, night = (brightness(pictures[f"plain {name}"])[covered(lit)] for name in ("noon", "night"))
    assert noon.mean() > 2 * night.mean()


def test_blending_removes_the_jump_between_views(pictures):
    def change(blends):
        return 1 - overlap(*(covered(pictures[f"{name} {blends}"]) for name in ("before", "after")))

    assert change(False) > 0.2 and change(True) < change(False) / 2


@pytest.mark.parametrize("light", ["sun", "bulb"])
def test_shadows_fall_like_the_meshes_and_not_on_the_card(pictures, light):
    mesh, card = (
        brightness(pictures[f"{light} True {kind}"]) < 0.7 * brightness(pictures[f"{light} False {kind}"])
        for kind in ("mesh", "card")
    )
    is_model = covered(pictures["aloft mesh"]) | covered(pictures["aloft card"])
    assert mesh.sum() > 200 and overlap(mesh & ~is_model, card & ~is_model) > 0.75
    assert card[covered(pictures["aloft card"])].mean() < 0.05


def test_the_ground_does_not_cut_off_the_card(pictures):
    picture = pictures["sun False card"]
    is_ground = np.abs(picture - picture[-1, -1]).max(axis=-1) < 0.02
    assert is_ground[covered(pictures["aloft card"])].mean() < 0.03


def test_depth_lines_the_views_up_as_in_blender_even_when_compressed(run):
    def pictures(pattern):
        return np.array([run.pictures[pattern.format(view)] for view in range(len(DIRECTIONS))])

    deep, cheap = (measure(pictures("deep {} east mesh"), pictures(each)) for each in ("deep {} east card", "cheap {}"))
    assert deep.overlap > max(0.94, run.blender["deep"].overlap - 0.02, cheap.overlap + 0.03)
    assert deep.colour_error < 0.7 * cheap.colour_error


def test_compressed_pages_take_the_memory_that_advice_gives(run):
    impostor = run.impostors["deep"]
    assert len({(page.width, page.height) for page in impostor.pages}) > 1
    assert run.reads["memory"][0] == pytest.approx(impostor.video_bytes, rel=0.01)


@pytest.mark.parametrize("sun", SHADING_SUNS)
def test_under_a_sun_with_shadows_a_card_is_as_bright_as_its_mesh(pictures, sun):
    mesh, card = (pictures[f"shaded {sun} {kind}"] for kind in ("mesh", "card"))
    assert brightness(card)[covered(card)].mean() == pytest.approx(brightness(mesh)[covered(mesh)].mean(), rel=0.1)


def test_a_card_shades_itself_where_the_mesh_does(pictures):
    mesh, card, plain = (
        brightness(pictures[name]) for name in ("shaded front mesh", "shaded front card", "unshaded front mesh")
    )
    is_shaded = mesh < 0.6 * plain
    assert is_shaded.sum() > 30 and card[is_shaded].mean() < 0.7 * plain[is_shaded].mean()


def test_on_a_slope_a_card_sinks_in_and_casts_its_shadow_as_the_mesh_does(pictures):
    mesh, card = (pictures[f"slope False {kind}"] for kind in ("mesh", "card"))
    assert overlap(*(np.abs(each - each[-1, -1]).max(axis=-1) > 0.04 for each in (mesh, card))) > 0.9
    mesh, card = (
        brightness(pictures[f"slope True {kind}"]) < 0.7 * brightness(pictures[f"slope False {kind}"])
        for kind in ("mesh", "card")
    )
    assert mesh.sum() > 200 and overlap(mesh, card) > 0.8


def test_only_the_part_of_a_card_that_is_in_front_of_a_wall_shows(pictures):
    mesh, card = (np.ptp(pictures[f"wall {kind}"][..., :3], axis=-1) > 0.1 for kind in ("mesh", "card"))
    # It is the sail, seven pixels wide. The card loses the edge of it, and measures 0.71.
    assert mesh.sum() > 150 and overlap(mesh, card) > 0.65 and (card & ~mesh).sum() < 0.1 * mesh.sum()


@pytest.mark.parametrize("model", ["deep", "ring"])
def test_a_crowds_near_members_are_meshes_until_the_camera_leaves(run, model):
    """The cards are unshaded and the meshes are in the dark."""
    near, left = (members(run.pictures[f"{name} {model}"]) for name in ("near", "left"))
    assert (sorted(run.reads[f"near {model}"][0]), run.reads[f"left {model}"][0]) == ([1, 2], [])
    for member, (first, later) in enumerate(zip(near, left, strict=True)):
        is_dark = brightness(first)[covered(first)].mean() < 0.6 * brightness(later)[covered(later)].mean()
        assert is_dark == (member in (1, 2)) and overlap(covered(first), covered(later)) > 0.8


def test_a_near_mesh_has_its_members_tint_but_for_the_skin(run):
    mesh, card = (members(run.pictures[f"tinted {name}"])[1] for name in ("near", "far"))
    assert 1 in run.reads["tinted near"][0]
    for part in (np.s_[14:19, 29:33], np.s_[25:32, 29:35]):
        assert mesh[part].mean(axis=(0, 1)) == pytest.approx(card[part].mean(axis=(0, 1)), abs=0.08)


def test_ten_thousand_members_take_few_draw_calls_and_areas_out_of_sight_none(run):
    (over, meshes), (down, _) = run.reads["field over"], run.reads["field down"]
    assert len(meshes) > 100 and down < over < 24 and down <= 6


def test_loops_repeat_and_other_clips_hold(pictures):
    shown = {"Walk 0": "Walk 0", "Walk 0.25": "Walk 0.25", "Walk 0.75": "Walk 0.75", "Walk 1.25": "Walk 0.25"}
    shown |= {"Walk -0.25": "Walk 0.75", "Bow 0": "Walk 0", "Bow 0.5": "Bow 0.5", "Bow 1": "Bow 1", "Bow 7": "Bow 1"}
    assert {name: pose_of(pictures, pictures[f"{name} card"]) for name in shown} == shown


def test_time_runs_or_follows_the_meshes_player(run):
    assert run.reads["playing"][0] > 0
    assert pose_of(run.pictures, run.pictures["following"]) == "Bow 0.5"


def test_a_stopped_player_is_followed_without_errors(run):
    assert run.files["stopped"]["errors"] == []


@pytest.mark.parametrize("share", SHARES)
def test_in_the_swap_each_pixel_shows_either_mesh_or_card(run, share):
    card, mesh, mixed = (run.pictures[f"swap {name}"] for name in (0, 1, share))
    both = covered(card) & covered(mesh)
    is_card, is_mesh = (np.abs(mixed - whole).max(axis=-1)[both] < 0.02 for whole in (card, mesh))
    assert both.sum() > 800 and (is_card != is_mesh).all()
    assert is_mesh.mean() == pytest.approx(share, abs=0.03)
    assert run.reads[f"swap {share}"] == [share > 0]


def test_the_mesh_and_the_card_never_claim_the_same_pixel(pictures):
    mesh, card = (covered(pictures[f"swap only {kind}"]) for kind in ("mesh", "card"))
    assert mesh.sum() > 300 and card.sum() > 300 and not (mesh & card).any()


def test_the_mesh_does_not_shade_the_card_in_the_swap(pictures):
    is_card = covered(pictures["swap only card"])
    before, midway = (brightness(pictures[f"swap in the sun {share}"])[is_card].mean() for share in (0, 0.5))
    assert midway == pytest.approx(before, rel=0.05)


def test_a_swap_leaves_nothing_behind(pictures):
    assert np.array_equal(pictures["swap out"], pictures["swap 0"])
    assert np.array_equal(pictures["swap in"], pictures["swap 1"])


def test_a_mesh_with_its_own_shader_swaps_at_once(pictures):
    picture = pictures["swap shader"]
    assert np.array_equal(covered(picture), covered(pictures["swap 1"]))
    assert np.ptp(brightness(picture)[covered(picture)]) < 0.02


def test_the_automatic_switch_is_at_a_pixel_to_a_texel(run):
    assert (run.reads["automatic near"], run.reads["automatic far"]) == ([True], [False])


def test_the_automatic_switch_counts_the_real_pixels_of_a_stretched_window(run):
    assert run.reads["automatic stretched"] == [True]


def test_members_have_their_own_clips_and_phases(pictures):
    poses = [pose_of(pictures, member) for member in members(pictures["crowd"])]
    assert poses == ["Walk 0", "Walk 0.25", "Walk 0.75", "Bow 0.5"]
    assert len({pose_of(pictures, member) for member in members(pictures["crowd spread"])}) == 3


def test_tints_repeat_and_spare_the_skin(pictures):
    plain, tinted = members(pictures["crowd"]), members(pictures["crowd tinted"])
    assert [np.array_equal(*pair) for pair in zip(plain, tinted, strict=True)] == [False, True, False, True]
    head, coat = np.s_[14:19, 28:34], np.s_[25:32, 29:35]
    assert covered(plain[0])[head].all() and tinted[0][head] == pytest.approx(plain[0][head], abs=0.03)
    assert tinted[0][coat][..., 0] == pytest.approx(plain[0][coat][..., 0], abs=0.02)
    assert (tinted[0][coat][..., 1] < 0.4 * plain[0][coat][..., 1]).all()


def test_one_member_can_be_changed_after_ten_hours(pictures):
    starting, midway, tinted, moved = members(pictures["crowd changed"])
    assert (pose_of(pictures, starting), pose_of(pictures, midway)) == ("Walk 0", "Bow 0.5")
    assert tinted[28, 32, 1] < 0.4 * tinted[28, 32, 0] and not covered(moved).any()


def test_the_editor_knows_the_nodes_ancestry(run):
    """Without it they are missing from Create New Node, as they are if they extend a script by its path."""
    bases = {known["class"]: known["base"] for known in run.files["classes"]}
    assert [bases[bases[name]] for name in ("CamOnImpostor", "CamOnCrowd")] == ["GeometryInstance3D"] * 2


def test_a_file_saved_on_windows_is_read(run):
    assert run.files["windows"] == run.files["it"] == {"loaded": True, "clips": ["Walk", "Bow"], "errors": []}


def test_a_bad_file_gets_one_clear_error(run):
    messages = {name: message for name, (_, _, message) in FAULTS.items()}
    for name, message in (messages | {"cut": ", line ", "list": "another kind", "absent": "Cannot read"}).items():
        (error,) = run.files[name]["errors"]
        assert message in error and f"{name}.impostor.json" in error and not run.files[name]["loaded"]


def test_a_wrong_clip_member_or_mesh_is_reported(run):
    (misnamed,), (nobody,), (itself,) = (run.files[name]["errors"] for name in ("misnamed", "nobody", "itself"))
    assert "no clip 'Run'. Use one of: Walk, Bow." in misnamed and "no member 2" in nobody
    assert "would hide its impostor too" in itself
