"""The images, the table of sprites and the material that cards are drawn with."""

import math
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image, Material, Object

from ....core.errors import CamOnError
from ....core.files import scratch_folder
from ....geometry.arrays import Floats, Ints, unit
from ....impostors.metadata import Impostor
from ....impostors.sprites import COLOUR_MAPS, to_srgb
from ....impostors.views import FLIP_X, axes_of
from ...data.images import read_image, write_image
from ...data.narrowing import present
from ...data.nodes import Graph, Input, Value, add_point_attribute, emptied
from ..model_space import TO_BLENDER

DRAWN_MAPS = ("albedo", "normal", "orm", "emission", "tint")
MOST_PIXELS = 2**29  # of one map's pages together; Blender counts their values in 31 bits
SHARPNESS = 3.0  # of the edge of a blend of views
SOLID_VIEW_COLOUR = (0.4, 0.7, 1.0, 0.15)  # Solid shading cannot draw sprites, so there cards are faint


def page_corners(impostor: Impostor) -> tuple[Ints, Ints]:
    """Return where each page lies in one image of them all, and that image's size."""
    sizes = np.array([(page.width, page.height) for page in impostor.pages])
    corners = np.column_stack(np.divmod(np.arange(len(sizes)), math.ceil(len(sizes) ** 0.5))[::-1]) * sizes.max(axis=0)
    return corners, (corners + sizes).max(axis=0)


def packed_image(folder: Path, impostor: Impostor, name: str) -> Image:
    """Join a map's pages into one packed image. Normals are turned into model space, so that views can blend."""
    corners, (width, height) = page_corners(impostor)
    if width * height > MOST_PIXELS:
        raise CamOnError(f"The pages of {impostor.name!r} are too large to show in Blender. Bake a smaller impostor.")
    whole = np.zeros((height, width, 4), dtype=np.uint8)
    for index, (page, (x, y)) in enumerate(zip(impostor.pages, corners, strict=True)):
        file = folder / next(file.file for file in page.files if file.map == name)
        pixels = read_image(file)
        if pixels.shape != (page.height, page.width, 4):
            raise CamOnError(f"{file.name!r} is not the RGBA page that its metadata describes. Bake again.")
        if name in COLOUR_MAPS and file.suffix == ".exr":
            pixels[..., :3] = to_srgb(pixels[..., :3])
        if name == "normal":
            _turn_normals(pixels, impostor, index)
        whole[y : y + page.height, x : x + page.width] = (255 * pixels.clip(0, 1)).round()
    with scratch_folder() as scratch:
        write_image(scratch / "all.png", whole)
        image = bpy.data.images.load(str(scratch / "all.png"))
        image.pack()
    image.name, image.filepath_raw = f"{impostor.name} {name}", f"//textures/{impostor.name}_card_{name}.png"
    colour_space = present(image.colorspace_settings)
    image.alpha_mode, colour_space.is_data = "CHANNEL_PACKED", name not in COLOUR_MAPS
    if bpy.app.version < (5, 0) and name in COLOUR_MAPS and colour_space.name != "sRGB":
        # Under another OCIO config, Cycles 4.5 divides even channel-packed colours by alpha to convert them.
        image.alpha_mode = "STRAIGHT" if name == "albedo" else "NONE"
    return image


def _turn_normals(pixels: Floats, impostor: Impostor, page: int) -> None:
    is_grid = impostor.sprites[0].width == impostor.sprites[0].height == impostor.cell
    margin = 0 if is_grid else impostor.padding
    flip = FLIP_X if impostor.normal_encoding == "view_flipped_x" else 1
    for sprite in (sprite for sprite in impostor.sprites if sprite.page == page and not sprite.mirrored):
        rows = slice(max(sprite.y - margin, 0), sprite.y + sprite.height + margin)
        part = pixels[rows, max(sprite.x - margin, 0) : sprite.x + sprite.width + margin, :3]
        part[:] = ((2 * part - 1) * flip) @ axes_of(unit(np.array([sprite.direction])))[0] @ TO_BLENDER.T / 2 + 0.5


def sprite_table(impostor: Impostor, metres: float) -> Object:
    """Make a mesh with a vertex for each sprite, whose attributes map a point of the model to the image."""
    sprites, (corners, size) = impostor.sprites, page_corners(impostor)
    axes = axes_of(unit(np.array([sprite.direction for sprite in sprites]))) @ TO_BLENDER.T * metres / impostor.texel
    sides = np.array([[-1.0 if sprite.mirrored else 1.0] for sprite in sprites])
    tops = np.array([(sprite.x, sprite.y) for sprite in sprites]) + corners[[sprite.page for sprite in sprites]]

    def in_image(offsets: Sequence[tuple[float, float]]) -> Floats:
        return (tops + offsets) / size * [1, -1] + [0, 1]

    low, high = in_image([(-0.5, s.height + 0.5) for s in sprites]), in_image([(s.width + 0.5, -0.5) for s in sprites])
    pivots = np.column_stack([in_image([(sprite.pivot_x, sprite.pivot_y) for sprite in sprites]), sides])
    mesh = bpy.data.meshes.new(f"{impostor.name} Sprites")
    mesh.vertices.add(len(sprites))
    for name, values in {"u": sides * axes[:, 0] / size[0], "v": axes[:, 1] / size[1], "pivot": pivots}.items():
        add_point_attribute(mesh, name, "FLOAT_VECTOR", values)
    add_point_attribute(mesh, "window", "FLOAT_COLOR", np.column_stack([low, high]))
    return bpy.data.objects.new(mesh.name, mesh)


def card_material(name: str, images: dict[str, Image]) -> Material:
    material = bpy.data.materials.new(name)
    material.use_transparent_shadow, material.diffuse_color = True, SOLID_VIEW_COLOUR
    if cycles := getattr(material, "cycles", None):  # its add-on may be disabled
        cycles.use_bump_map_correction, cycles.emission_sampling = False, "NONE"
    graph = emptied(material)

    def axis(name: str) -> Value:
        return graph.shader_attribute(f"axis_{name}")["Vector"]

    views = [_sample_view(graph, corner, images) for corner in range(4)]
    alpha, *sums = (graph.total(parts) for parts in zip(*views, strict=True))
    maps = {name: total / alpha for name, total in zip(images, sums, strict=True)}
    colour = maps["albedo"]
    if "tint" in maps:
        colour = graph.mix(maps["tint"], colour, colour * graph.shader_attribute("tint")["Vector"])
    inputs: dict[str, Input] = {"Base_Color": colour, "Roughness": 1.0}
    if "orm" in maps:
        _, inputs["Roughness"], inputs["Metallic"] = maps["orm"].parts()
    if "emission" in maps:
        inputs |= {"Emission_Color": maps["emission"], "Emission_Strength": 1.0}
    x, y, z = maps["normal"].parts() if "normal" in maps else (0.0, 0.0, 1.0)  # without one, lit like the ground
    turned = axis("x") * x + axis("y") * y + axis("z") * z
    to_world = {"vector_type": "NORMAL", "convert_from": "OBJECT", "convert_to": "WORLD"}
    inputs["Normal"] = graph.node("ShaderNodeVectorTransform", turned, **to_world)[0].unit()
    is_shadow_ray = graph.node("ShaderNodeLightPath")["Is Shadow Ray"]
    is_own_ray = graph.math("COMPARE", is_shadow_ray, graph.shader_attribute("is_shadow")["Fac"], 0.5)
    covered = ((alpha - 0.5) * SHARPNESS + 0.5).clamped() * is_own_ray
    shaders = graph.node("ShaderNodeBsdfTransparent"), graph.node("ShaderNodeBsdfPrincipled", **inputs)
    graph.node("ShaderNodeOutputMaterial", graph.node("ShaderNodeMixShader", covered, *shaders))
    return material


def _sample_view(graph: Graph, corner: int, images: dict[str, Image]) -> list[Value]:
    """Return one view's alpha and then each of its maps, all multiplied by its weight."""
    place = graph.shader_attribute(f"place{corner}")["Vector"]
    window = graph.shader_attribute(f"window{corner}")
    (u, v, signed_weight), (left, bottom, right) = place.parts(), window["Vector"].parts()
    is_inside = (u > left) * (u < right) * (v > bottom) * (v < window["Alpha"])
    textures = {
        name: graph.node("ShaderNodeTexImage", place, image=image, extension="CLIP") for name, image in images.items()
    }
    weight = textures["albedo"]["Alpha"] * graph.math("ABSOLUTE", signed_weight) * is_inside
    colours = {name: texture["Color"] for name, texture in textures.items()}
    if "normal" in colours:
        colours["normal"] = (colours["normal"] * 2 - 1) * graph.vector(graph.math("SIGN", signed_weight), 1, 1)
    return [weight, *(colour * weight for colour in colours.values())]
