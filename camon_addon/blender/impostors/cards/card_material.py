"""The two materials of an impostor: that of the card which is seen, and that of the cards which cast its shadow."""

import math
from typing import NamedTuple

import bpy
from bpy.types import Image, Material

from ....impostors.metadata import Impostor
from ...data.nodes import Graph, Input, Node, Value, emptied
from .card_attributes import (
    inverse_rows,
    nearest_sprite_number,
    ray_origin,
    stored_four,
    stored_number,
    stored_vector,
    way_back,
)
from .card_images import sprite_table
from .card_shape import ModelBox
from .sprite_lookup import SHADOW_BIAS, SpriteLookup

SHARPNESS = 3.0  # of the edge of a blend of views
START = 0.3  # of the model's reach towards the eye; from in front, the nearer of two surfaces is found
SUN_CONE = math.cos(math.radians(15))  # shadow rays within it count as the sun's
POINT_BLANK = 0.25  # of the model's radius. Nearer than that, a card would black out what shows through its slices.
ON_A_PLANE, ROUNDING = 5e-5, 1e-6  # of the model's radius, and of its distance from the world's origin
SOLID_VIEW_COLOUR = (0.4, 0.7, 1.0, 0.15)  # Solid shading cannot draw sprites, so there cards are faint


class Blend(NamedTuple):
    """What a ray through a card meets in its four sprites."""

    covered: Value
    maps: dict[str, Value]
    surface: Value  # the point of the model


class CardMaterials:
    """Builds the materials of one bake."""

    def __init__(self, impostor: Impostor, metres: float, images: dict[str, Image]) -> None:
        self._name, self._images, self._box = impostor.name, images, ModelBox.of(impostor, metres)
        self._texel, self._has_depth = impostor.texel / metres, "depth" in images
        self._lookup = SpriteLookup(impostor, metres, images, sprite_table(impostor, metres))
        self._flat_group = self._lookup.hit_group(lines_up=False)
        self._hit_group = self._lookup.hit_group(lines_up=True) if self._has_depth else self._flat_group

    def seen(self) -> Material:
        material, graph = _new_material(f"{self._name} Card", SOLID_VIEW_COLOUR)
        covered, maps, surface = self._blend(graph, [name for name in self._images if name != "depth"])
        colour = maps["albedo"]
        if "tint" in maps:
            colour = graph.mix(maps["tint"], colour, colour * stored_vector(graph, "tint"))
        inputs: dict[str, Input] = {"Base_Color": colour, "Roughness": 1.0}
        if "orm" in maps:
            _, inputs["Roughness"], inputs["Metallic"] = maps["orm"].parts()
        if "emission" in maps:
            inputs |= {"Emission_Color": maps["emission"], "Emission_Strength": 1.0}
        normal = maps["normal"].unit() if "normal" in maps else graph.vector(0, 0, 1)  # else lit like the ground
        if self._has_depth:
            shade = self._own_shade(graph, surface + normal * self._texel)
            normal = _turned_from_sun(graph, normal, shade)
            inputs["Specular_IOR_Level"] = (1 - shade) * 0.5  # or the turned normal would catch a grazing shine
        turned = graph.total([row * part for row, part in zip(inverse_rows(graph), normal.parts(), strict=True)])
        to_world = {"vector_type": "NORMAL", "convert_from": "OBJECT", "convert_to": "WORLD"}
        inputs["Normal"] = graph.node("ShaderNodeVectorTransform", turned, **to_world)[0].unit()
        whole = _cut_out(graph, covered, graph.node("ShaderNodeBsdfPrincipled", **inputs))
        path = graph.node("ShaderNodeLightPath")
        outline, rough_colour = self._nearest_sprite(graph)
        matte = graph.node("ShaderNodeBsdfDiffuse", rough_colour * stored_vector(graph, "tint"))
        # Slices fit together only for the camera. Other rays meet the whole picture on the middle one.
        number, is_camera_ray = stored_number(graph, "slice"), path["Is Camera Ray"]
        is_middle = graph.math("COMPARE", number, graph.math("FLOOR", stored_number(graph, "slices") / 2 + 0.25), 0.5)
        stops = self._stopping_share(graph, path)
        is_in_slab = graph.math("COMPARE", number, self._slab(graph), 0.5)
        shown = _cut_out(graph, graph.mix(is_camera_ray, stops, is_in_slab), whole)
        lit = graph.node(
            "ShaderNodeMixShader",
            path["Is Diffuse Ray"],
            shown,
            _cut_out(graph, stops, _cut_out(graph, outline, matte)),
        )
        _output(graph, "CYCLES", graph.mix(is_camera_ray, is_middle * (1 - path["Is Shadow Ray"]), 1.0), lit)
        _output(graph, "EEVEE", (1 - path["Is Shadow Ray"]) * is_in_slab, whole)
        return material

    def casting(self) -> Material:
        """In Cycles, the card in front of the model stops the sun's rays, and the one behind it all others.

        EEVEE cannot tell where a ray comes from, so there the one behind stops them all.
        """
        material, graph = _new_material(f"{self._name} Shadow", (0, 0, 0, 0))
        covered, _, surface = self._blend(graph, [])
        path, is_in_front = graph.node("ShaderNodeLightPath"), stored_number(graph, "is_in_front")
        start, sun = ray_origin(graph, path), stored_vector(graph, "sun")
        is_own_ray = graph.math("COMPARE", way_back(graph).unit().dot(sun) < -SUN_CONE, is_in_front, 0.5)
        is_wanted, black = path["Is Shadow Ray"] * is_own_ray, graph.node("ShaderNodeBsdfDiffuse", (0, 0, 0))
        is_wanted *= 1 - self._is_on_seen_card(graph, start)
        is_shaded: Input = 1.0
        if self._has_depth:  # what stands between the card in front and the model is in the sun
            is_shaded = (start - surface).dot(sun) < 4 * SHADOW_BIAS * self._texel
        shadows = (_cut_out(graph, each, black) for each in (self._nearest_sprite(graph)[0], covered * is_shaded))
        _output(graph, "CYCLES", is_wanted, graph.node("ShaderNodeMixShader", is_in_front, *shadows))
        _output(graph, "EEVEE", path["Is Shadow Ray"] * (1 - is_in_front), _cut_out(graph, covered, black))
        return material

    def _nearest_sprite(self, graph: Graph) -> tuple[Value, Value]:
        """Return the alpha and colour of one sprite, as it is. That will do for the many rays of indirect light."""
        point = self._through_centre(graph)[0]
        flat = graph.node("ShaderNodeGroup", nearest_sprite_number(graph), point, node_tree=self._flat_group)
        texture = graph.node("ShaderNodeTexImage", flat["Place"], image=self._images["albedo"])
        return texture["Alpha"] * flat["Inside"], texture["Color"]

    def _slab(self, graph: Graph) -> Input:
        """Return which slice shows this pixel: the last one in front of both the model's surface and the ground."""
        if not self._has_depth:
            return 0.0
        point, ray, facing = self._through_centre(graph)
        reach = self._box.reach_along(facing)
        hit = graph.node(
            "ShaderNodeGroup", nearest_sprite_number(graph), point, ray, reach * START, node_tree=self._hit_group
        )
        to_ground = (self._box.ground - point.parts()[2]) / graph.math("MAXIMUM", ray.parts()[2], 1e-3)
        way = graph.math("MAXIMUM", hit["Way"], graph.math("MINIMUM", to_ground, reach))
        depth = way * ray.dot(facing) + self._texel
        slab = graph.math("FLOOR", (reach - depth) / stored_number(graph, "thickness"))
        return slab.clamped(0, stored_number(graph, "slices") - 1)

    def _stopping_share(self, graph: Graph, path: Node) -> Value:
        """Return the card's opacity to bounced light: none for rays that left it, and less for those from nearby."""
        distance = graph.math("LENGTH", way_back(graph)) * path["Ray Length"]
        is_own = self._is_on_seen_card(graph, ray_origin(graph, path))
        return (1 - is_own) * (distance / (POINT_BLANK * self._box.radius)).clamped()

    def _through_centre(self, graph: Graph) -> tuple[Value, Value, Value]:
        """Return where the eye's ray crosses the plane through the model's centre, the ray, and the plane's normal."""
        eye, point, centre = stored_vector(graph, "eye"), stored_vector(graph, "point"), self._box.centre
        facing, ray = (eye - centre).unit(), (eye - point).unit()
        return point - ray * ((point - centre).dot(facing) / ray.dot(facing)), ray, facing

    def _blend(self, graph: Graph, names: list[str]) -> Blend:
        point, ray, facing = self._through_centre(graph)
        start, alphas, sums = self._box.reach_along(facing) * START, [], []
        for number, share in zip(stored_four(graph, "sprites"), stored_four(graph, "shares"), strict=True):
            hit = graph.node("ShaderNodeGroup", number, point, ray, start, node_tree=self._hit_group)
            textures = {
                name: graph.node("ShaderNodeTexImage", hit["Place"], image=self._images[name], extension="CLIP")
                for name in dict.fromkeys(["albedo", *names])
            }
            values = {name: textures[name]["Color"] for name in names}
            if "normal" in values:
                values["normal"] = (values["normal"] * 2 - 1) * graph.vector(hit["Side"], 1, 1)
            alphas.append(textures["albedo"]["Alpha"] * share * hit["Inside"])
            weight = alphas[-1] * hit["Trust"]
            sums.append([weight, *(value * weight for value in (hit["Way"], *values.values()))])
        weight, way, *totals = (graph.total(parts) for parts in zip(*sums, strict=True))
        covered = ((graph.total(alphas) - 0.5) * SHARPNESS + 0.5).clamped()
        maps = {name: total / weight for name, total in zip(names, totals, strict=True)}
        return Blend(covered, maps, point + ray * (way / weight))

    def _own_shade(self, graph: Graph, point: Value) -> Value:
        """Return how much of the sun the model keeps from one of its points."""
        group, weights = self._lookup.shade_group(), [share * share for share in stored_four(graph, "sun_shares")]
        shades = (
            graph.node("ShaderNodeGroup", each, point, node_tree=group) for each in stored_four(graph, "sun_sprites")
        )
        total = graph.total([shade[0] * weight for shade, weight in zip(shades, weights, strict=True)])
        return total / graph.total(weights) * graph.math("LENGTH", stored_vector(graph, "sun"))

    def _is_on_seen_card(self, graph: Graph, point: Value) -> Value:
        """The card that is seen shades itself, so no other must. It lies in the planes of its slices and its apron."""
        ahead, thickness = stored_vector(graph, "seen_facing").dot(point), stored_number(graph, "thickness")
        front, apron, _ = stored_vector(graph, "seen_planes").parts()
        nearest = graph.math("ROUND", (front - ahead) / thickness).clamped(0, stored_number(graph, "slices") - 1)
        offsets = (graph.math("ABSOLUTE", ahead - plane) for plane in (front - nearest * thickness, apron))
        remoteness = graph.math("LENGTH", graph.node("ShaderNodeNewGeometry")["Position"])
        near = ON_A_PLANE * self._box.radius + ROUNDING * remoteness * graph.math("LENGTH", way_back(graph))
        return (graph.math("MINIMUM", *offsets) < near) * (point.parts()[2] > near + self._box.ground)


def _turned_from_sun(graph: Graph, normal: Value, shade: Value) -> Value:
    """Turn a normal until it takes so much less of the sun. A material cannot dim one light in any other way."""
    sun = stored_vector(graph, "sun")
    before = normal.dot(sun)
    after = graph.math("MINIMUM", before, before * (1 - shade))
    eye, aside = stored_vector(graph, "eye") - stored_vector(graph, "point"), normal - sun * before + 1e-4
    nearer = (eye - sun * eye.dot(sun)).unit()  # it must not turn its back on the camera
    aside += nearer * (graph.math("MAXIMUM", aside.dot(nearer) * -1, 0) * 2 * shade)
    return sun * after + aside.unit() * graph.math("SQRT", 1 - after * after)


def _new_material(name: str, solid_view_colour: tuple[float, float, float, float]) -> tuple[Material, Graph]:
    material = bpy.data.materials.new(name)
    material.use_transparent_shadow, material.diffuse_color = True, solid_view_colour
    if cycles := getattr(material, "cycles", None):  # its add-on may be disabled
        cycles.use_bump_map_correction, cycles.emission_sampling = False, "NONE"
    return material, emptied(material)


def _cut_out(graph: Graph, share: Value, shader: Node) -> Node:
    return graph.node("ShaderNodeMixShader", share, graph.node("ShaderNodeBsdfTransparent"), shader)


def _output(graph: Graph, engine: str, is_wanted: Value, shader: Node) -> None:
    """Rays that are not wanted pass through by a mix of their own, since Cycles then skips all that lies behind it."""
    graph.node("ShaderNodeOutputMaterial", _cut_out(graph, is_wanted, shader), target=engine)
