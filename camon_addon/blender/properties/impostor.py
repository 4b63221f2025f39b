"""The stored bake settings: each source's own, and those that the scene's sources share."""

import math
from typing import Literal

import bpy

from ...impostors.recipe import PAGE_SIZES
from ..data.fields import (
    FIXED,
    PATH,
    Field,
    active_field,
    amount_field,
    block_field,
    bool_field,
    choice_field,
    float_field,
    group_field,
    hidden_text,
    int_field,
    list_field,
    switch_field,
    text_field,
    vector_field,
)
from ..data.versions import Versioned

PlaybackChoice = Literal["AUTO", "LOOP", "ONCE"]
LayoutChoice = Literal["AUTO", "RING", "HEMI", "OCTA"]
FrontChoice = Literal["AUTO", "NEG_Y", "POS_Y", "NEG_X", "POS_X"]
TintChoice = Literal["DEFAULT", "OFF", "AUTO", "MATERIAL", "ATTRIBUTE"]
DeviceChoice = Literal["AUTO", "CPU"]

PLAYBACK: tuple[tuple[PlaybackChoice, str, str], ...] = (
    ("AUTO", "Automatic", "It loops if its last pose is its first"),
    ("LOOP", "Loop", "It repeats"),
    ("ONCE", "Once", "It holds its last pose"),
)
PAGES = [(str(size), f"{size} px", f"{size} × {size} pixels") for size in PAGE_SIZES]


def _count(name: str, description: str, most: int) -> Field[int]:
    return int_field(name=name, description=f"{description}. Zero is automatic", min=0, max=most, options=FIXED)


def _elevation(name: str, description: str, degrees: float) -> Field[float]:
    limit = math.radians(89)
    return amount_field(name, description, math.radians(degrees), subtype="ANGLE", min=-limit, max=limit)


class CamOnClip(Versioned):
    """One action in a source's list of clips."""

    action = block_field(bpy.types.Action, "Action", "The action to bake")
    frames = _count("Frames", "Sprites for each view of this clip", 1000)
    playback: Field[PlaybackChoice] = choice_field("Playback", "Whether the clip repeats", *PLAYBACK)


class CamOnBake(Versioned):
    """What a source remembers of its last bake."""

    path = text_field(name="File", description="The metadata of the last bake", subtype="FILE_PATH", options=PATH)
    owner = hidden_text("Owner", "The source's name at the bake, which tells it from its duplicates")
    pose = vector_field(
        name="Pose", description="The source's tilt, scale and front at the bake", size=16, options={"HIDDEN"}
    )
    cards = block_field(bpy.types.NodeTree, "Cards", "The node group that shows the impostor")
    comparison = hidden_text("Comparison", "What Compare last measured")
    video_bytes = float_field(name="Video Bytes", description="The memory of its pages in Godot", options={"HIDDEN"})


class CamOnImpostor(Versioned):
    """How an object or a collection is baked, and whether an object shows an impostor or is hidden by one."""

    preset = hidden_text("Preset", "The preset that was applied last")
    file_name = text_field(
        name="Name", description="What the files are called. Empty means the source's name", options=FIXED
    )
    layout: Field[LayoutChoice] = choice_field(
        "Layout",
        "The directions from which the source is seen",
        ("AUTO", "Automatic", "Three rings for an animated source, and otherwise a hemisphere"),
        ("RING", "Ring", "Evenly round the source, at one or more elevations"),
        ("HEMI", "Hemisphere", "A hemi-octahedral grid: from the horizon upwards"),
        ("OCTA", "Sphere", "An octahedral grid: from below too"),
    )
    front: Field[FrontChoice] = choice_field(
        "Front",
        "Which way the source faces, in its own upright axes",
        ("AUTO", "Automatic", "Found from a character's bones, and otherwise -Y"),
        ("NEG_Y", "-Y", "As is usual in Blender"),
        ("POS_Y", "+Y", "As in many VRM and older files"),
        ("NEG_X", "-X", "Towards its negative X axis"),
        ("POS_X", "+X", "Towards its positive X axis"),
    )
    views = _count("Views", "Round a ring, or along one side of a grid", 360)
    rings = _count("Rings", "How many elevations", 32)
    lowest = _elevation("Lowest", "The elevation of the first ring", 0)
    highest = _elevation("Highest", "The elevation of the last ring", 50)
    cell = _count("Cell", "Pixels across an untrimmed sprite", 16384)
    mirror: Field[Literal["OFF", "AUTO", "ON"]] = choice_field(
        "Mirror",
        "Store one side only, and flip it for the other",
        ("OFF", "Off", "Bake all sides"),
        ("AUTO", "If Symmetric", "Measure the source, and mirror it if its sides are alike"),
        ("ON", "Always", "Mirror, and warn if its sides differ"),
    )
    animation: Field[Literal["AUTO", "STILL", "ACTIONS", "RANGE"]] = choice_field(
        "Animation",
        "What is played",
        ("AUTO", "Current Action", "The action that the source plays now, or else its NLA strips"),
        ("STILL", "None", "The current frame"),
        ("ACTIONS", "Actions", "A list of actions"),
        ("RANGE", "Frame Range", "The scene's own animation"),
    )
    clips = list_field(CamOnClip, "Clips", "The actions to bake")
    active_clip = active_field("Clip")
    frame_start = int_field(name="Start", description="The first frame", default=1, options=FIXED)
    frame_end = int_field(name="End", description="The last frame", default=24, options=FIXED)
    frames = _count("Frames", "Sprites for each view of a clip", 1000)
    playback: Field[PlaybackChoice] = choice_field("Playback", "Whether the clip repeats", *PLAYBACK)
    removes_root_motion = switch_field("Keep in Place", "Remove root motion, and record it in the metadata", True)
    use_normal = switch_field("Normal", "Bake the normal map, by which the impostor takes light", True)
    use_depth = switch_field(
        "Depth", "Bake the depth map, by which views are lined up and the impostor shades itself", True
    )
    use_orm = switch_field("ORM", "Bake occlusion, roughness and metallic", True)
    use_emission = switch_field("Emission", "Bake what glows")
    use_lit = switch_field("Lit", "Bake a version with light and shade")
    lights: Field[Literal["FIXED", "SCENE"]] = choice_field(
        "Lights",
        "What lights the lit map",
        ("FIXED", "Fixed", "Two suns and a grey sky"),
        ("SCENE", "Scene", "The scene's lights and world"),
    )
    tint: Field[TintChoice] = choice_field(
        "Tint Mask",
        "Which parts a crowd may recolour",
        ("DEFAULT", "Automatic", "All but skin for an animated source, and otherwise no mask"),
        ("OFF", "None", "Bake no mask"),
        ("AUTO", "All but Skin", "Whatever has no skin tone"),
        ("MATERIAL", "Material", "One material"),
        ("ATTRIBUTE", "Attribute", "Where a colour attribute is white"),
    )
    tint_material = block_field(bpy.types.Material, "Material", "The material to recolour")
    tint_attribute = text_field(name="Attribute", description="The name of the mask's attribute", options=FIXED)
    samples = _count("Samples", "For each pixel", 4096)
    packing: Field[Literal["TIGHT", "GRID"]] = choice_field(
        "Packing",
        "How sprites lie on a page",
        ("TIGHT", "Trimmed", "Trimmed and packed"),
        ("GRID", "Grid", "Whole cells in rows"),
    )
    mip_levels = int_field(
        name="Mip Levels",
        description="How many are padded against neighbours. -1 is automatic",
        default=-1,
        min=-1,
        max=6,
        options=FIXED,
    )
    page_size = choice_field("Largest Page", "Further pages take what does not fit", *PAGES, default="2048")
    budget = amount_field("Budget MiB", "Above zero, the cell is the largest whose pages fit this", 0)
    file_format: Field[Literal["PNG", "TGA", "EXR"]] = choice_field(
        "Format",
        "Of the pages",
        ("PNG", "PNG", "8 bits"),
        ("TGA", "TGA", "8 bits, uncompressed"),
        ("EXR", "EXR", "Linear half floats"),
    )
    convention: Field[Literal["CAMON", "GODOT"]] = choice_field(
        "Convention",
        "The cell's size and the normals' encoding",
        ("CAMON", "CamOn", "The smallest cell that holds every view"),
        ("GODOT", "Godot Octahedral", "As the Octahedral Impostors add-on for Godot 3 reads them"),
    )
    writes_frames = switch_field("Loose Frames", "Also write each sprite as a file of its own")
    result = group_field(CamOnBake, "Result", "The last bake")
    is_stand_in = bool_field(name="Is Stand-In", description="This object shows an impostor", options={"HIDDEN"})
    is_replaced = bool_field(
        name="Is Replaced", description="Restore Meshes undoes what was done to it", options={"HIDDEN"}
    )
    was_disabled = bool_field(
        name="Was Disabled", description="It was disabled in viewports before it was replaced", options={"HIDDEN"}
    )


class CamOnCollection(Versioned):
    """CamOn's properties on a collection."""

    impostor = group_field(CamOnImpostor, "Impostor", "How the collection is baked")


class CamOnImpostors(Versioned):
    """The bake settings that all sources in a scene share."""

    source: Field[Literal["OBJECTS", "COLLECTION"]] = choice_field(
        "Source",
        "What is baked",
        ("OBJECTS", "Selected", "Each selected object, with its children"),
        ("COLLECTION", "Collection", "The active collection, as one model"),
    )
    folder = text_field(
        name="Folder", description="Where the files go", default="//impostors/", subtype="DIR_PATH", options=PATH
    )
    shared_name = text_field(
        name="Shared Pages", description="With a name, sources baked together share pages", options=FIXED
    )
    device: Field[DeviceChoice] = choice_field(
        "Device",
        "What renders bakes and comparisons",
        ("AUTO", "Automatic", "The GPUs that are set up for Cycles, and the CPU if there are none or they fail"),
        ("CPU", "CPU", "Never a GPU"),
    )
    screen_height = int_field(
        name="Screen Height", description="In pixels", default=1080, min=16, subtype="PIXEL", options=FIXED
    )
    vertical_fov = amount_field(
        "Field of View", "The game camera's, vertically", math.radians(45), subtype="ANGLE", min=0.01, max=3
    )
    pixels_per_texel = amount_field(
        "Pixels a Texel", "Up to 1, an impostor passes for the mesh", 1, min=0.1, soft_max=4
    )
    blends_views = switch_field("Blends Views", "The game blends neighbouring views, as CamOn's stand-ins do", True)
    distance = amount_field("Distance", "From where the impostor is to be used", 30, subtype="DISTANCE", min=0.001)


CLASSES = (CamOnClip, CamOnBake, CamOnImpostor, CamOnCollection, CamOnImpostors)
