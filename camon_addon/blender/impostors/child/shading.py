"""Rewiring any material so that one render gives every map. It runs in the child process, on the file's copy.

Beside each shader link run five vectors that say what the shader is made of. Mix and Add nodes and node groups treat
them as they treat the shaders.
"""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
from bpy.types import Material, NodeGroupOutput, NodeSocket, NodeTree, NodeTreeInterfaceSocketShader, ShaderNodeGroup

from ....impostors.recipe import Recipe
from ...data.narrowing import instance_of, present
from ...data.nodes import Graph, Input, Value, all_nodes, emptied, is_volume_only, linked_output, set_options

AOVS = ("normal", "depth", "orm", "emission", "tint", "coverage", "see_through")
SCALAR_AOVS = ("depth", "coverage", "see_through")
CLEAR = ("BSDF_TRANSPARENT", "HOLDOUT")
METALS = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC")
OCCLUSION_RAYS = 1  # for each sample
NEARLY_BLACK = 1e-9  # Cycles drops an emission of exactly zero, and rays pass a material that is left with no shader


class ShaderParts(NamedTuple):
    """The five vectors that describe a shader, each weighted by that shader's share of the mix."""

    albedo: Input = (0, 0, 0)
    normal: Input = (0, 0, 0)
    surface: Input = (0, 0, 0)  # weight, roughness and metallic
    emission: Input = (0, 0, 0)
    clearness: Input = (0, 0, 0)


class MaterialRewirer:
    """Replaces the materials' shaders with an emission of the albedo, and an AOV for each other map."""

    def __init__(self, recipe: Recipe, occlusion_reach: float) -> None:
        self._recipe, self._reach = recipe, occlusion_reach
        self._known: dict[NodeSocket, ShaderParts] = {}
        self._groups: set[NodeTree] = set()
        self._emitters: list[tuple[Graph, NodeSocket, dict[str, Value | float]]] = []
        self.has_cutouts = False

    @property
    def passes(self) -> tuple[str, ...]:
        """What the rewired materials give: the recipe's maps, and what describes their alpha."""
        return (*self._recipe.maps, "coverage", *["see_through"] * self.has_cutouts)

    def rewire(self, materials: Sequence[Material]) -> None:
        """Rewire the materials. All are read first, since a cut-out in one affects the occlusion of all."""
        for read in [self._read(material) for material in materials]:
            self._show(*read)

    def prepare_for_light(self, materials: Sequence[Material]) -> None:
        """Prepare for the lit map, which keeps the materials' shaders but must show the same surfaces."""
        for material in materials:
            graph, output = _cycles_output(material)
            self._replace_shader_to_rgb(graph)
            if is_volume_only(output):
                continue
            surface = output.inputs["Surface"]
            own = graph.given(surface) if surface.is_linked else None
            shader = graph.node("ShaderNodeAddShader", own, graph.node("ShaderNodeBsdfDiffuse", NEARLY_BLACK))
            if material.use_backface_culling:
                is_seen = graph.node("ShaderNodeLightPath")["Is Camera Ray"]
                is_culled = graph.node("ShaderNodeNewGeometry")["Backfacing"] * is_seen
                shader = graph.node("ShaderNodeMixShader", is_culled, shader, graph.node("ShaderNodeBsdfTransparent"))
            self._known[shader[0].socket] = self._of_input(graph, surface)  # the other maps ignore these additions
            graph.feed(surface, shader)

    def _read(self, material: Material) -> tuple[Graph, Material, list[Value], bpy.types.Node]:
        graph, output = _cycles_output(material)
        self._replace_shader_to_rgb(graph)
        is_fog = is_volume_only(output)
        self.has_cutouts |= is_fog
        made = ShaderParts(clearness=(1, 1, 1)) if is_fog else self._of_input(graph, output.inputs["Surface"])
        for stale in [node for node in graph.tree.nodes if node.type == "OUTPUT_AOV"]:
            graph.tree.nodes.remove(stale)
        for link in output.inputs["Volume"].links or ():
            graph.tree.links.remove(link)
        present(material.cycles).emission_sampling = "NONE"
        return graph, material, [graph.math("ADD", part, (0, 0, 0)) for part in made], output

    def _show(self, graph: Graph, material: Material, parts: list[Value], output: bpy.types.Node) -> None:
        """Output the maps. AOVs ignore transparency, so each sample is clear or covered, by chance in between."""
        colour, normal, surface, glow, clearness = parts
        geometry, alpha = graph.node("ShaderNodeNewGeometry"), (1 - clearness.dot((1 / 3,) * 3)).clamped()
        covered: Value | float = 1.0
        if self.has_cutouts:
            covered = alpha > graph.node("ShaderNodeTexWhiteNoise", geometry["Position"])["Value"] * 0.998 + 0.001
        if material.use_backface_culling:
            covered = (1 - geometry["Backfacing"]) * covered
        weight, roughness, metallic = surface.parts()
        unshaded = (1 - weight / alpha).clamped()  # a shader that only glows has that as its colour
        albedo = colour / graph.math("MAXIMUM", weight, alpha) + (glow / alpha).clamped() * unshaded
        values = {
            "coverage": covered,
            "depth": geometry["Position"].dot(geometry["Incoming"]),
            "emission": glow / alpha,
        }
        values["normal"] = (normal + geometry["Normal"] * 1e-4).unit()
        values["see_through"] = alpha < 0.99
        if "orm" in self._recipe.maps:
            occlusion = self._occlusion(graph, covered)
            values["orm"] = graph.vector(occlusion, roughness / weight + (weight < 1e-6), metallic / weight)
        if self._recipe.tint == "attribute":
            values["tint"] = graph.shader_attribute(self._recipe.tint_name)["Fac"]
        elif self._recipe.tint == "material" and material.name_full == self._recipe.tint_name:
            values["tint"] = covered
        for name in (name for name in values if name in self.passes):
            socket = "Value" if name in SCALAR_AOVS else "Color"
            graph.node("ShaderNodeOutputAOV", aov_name=name, **{socket: values[name] * covered})
        values["albedo"] = albedo + NEARLY_BLACK
        clear, emission = graph.node("ShaderNodeBsdfTransparent"), graph.node("ShaderNodeEmission", values["albedo"])
        graph.feed(output.inputs["Surface"], graph.node("ShaderNodeMixShader", covered, clear, emission))
        self._emitters.append((graph, emission.node.inputs["Color"], values))

    def emit_map(self, name: str) -> None:
        """Make the rewired materials emit another map than the albedo."""
        for graph, colour, values in self._emitters:
            for link in colour.links or ():
                graph.tree.links.remove(link)
            graph.feed(colour, values.get(name, NEARLY_BLACK))

    def _replace_shader_to_rgb(self, graph: Graph) -> None:
        """Replace each Shader to RGB, which is black in Cycles, with its shader's fully lit colour."""
        for node in list(graph.tree.nodes):
            if isinstance(node, ShaderNodeGroup) and any(
                inner.type == "SHADERTORGB" for inner in all_nodes(node.node_tree)
            ):
                self._feed_group(graph, node)
                self._replace_shader_to_rgb(Graph(present(node.node_tree)))
            elif node.type == "SHADERTORGB":
                made = self._of_input(graph, node.inputs[0])
                colour = graph.math("ADD", made.albedo, made.emission)
                alpha = 1 - graph.math("DOT_PRODUCT", made.clearness, (1 / 3,) * 3)
                for output, value in zip(node.outputs, (colour, alpha), strict=True):
                    for socket in [present(link.to_socket) for link in output.links or () if not link.is_muted]:
                        graph.feed(socket, value)

    def _occlusion(self, graph: Graph, covered: Value | float) -> Input:
        """Return an imported glTF material's own occlusion, or else trace it."""
        for node in graph.tree.nodes:
            if node.type == "GROUP" and (socket := node.inputs.get("Occlusion")) and socket.is_linked:
                return graph.given(socket)
        reach = covered * self._reach  # without any, Cycles casts no ray, which spares one for each clear layer
        traced = graph.node("ShaderNodeAmbientOcclusion", Distance=reach, samples=OCCLUSION_RAYS)["AO"]
        return (traced + 1) / 2 if self.has_cutouts else traced  # its rays take clear texels for solid

    def _of_input(self, graph: Graph, socket: NodeSocket) -> ShaderParts:
        if (source := linked_output(socket)) is None:
            return ShaderParts()
        if source not in self._known:
            self._known[source] = self._of_output(graph, source)
        return self._known[source]

    def _of_output(self, graph: Graph, source: NodeSocket) -> ShaderParts:
        node = present(source.node)
        if node.mute or node.type == "REROUTE":
            passed = next((link.from_socket for link in node.internal_links if link.to_socket == source), None)
            return (
                self._of_input(graph, passed or node.inputs[0]) if passed or node.type == "REROUTE" else ShaderParts()
            )
        if source.type != "SHADER":
            return ShaderParts(emission=Value(graph, source))
        if node.type in ("GROUP", "GROUP_INPUT"):
            return self._through_group(graph, node, source)
        if node.type in ("MIX_SHADER", "ADD_SHADER"):
            pairs = zip(*(self._of_input(graph, socket) for socket in node.inputs[-2:]), strict=True)
            if node.type == "ADD_SHADER":
                return ShaderParts(*(graph.math("ADD", *pair) for pair in pairs))
            share = graph.math("ADD", 0.0, 0.0)
            graph.feed(present(share.socket.node).inputs[0], graph.given(node.inputs[0]))
            return ShaderParts(*(graph.mix(share.clamped(), *pair) for pair in pairs))
        return self._of_shader(graph, node)

    def _through_group(self, graph: Graph, node: bpy.types.Node, source: NodeSocket) -> ShaderParts:
        if node.type == "GROUP":
            if getattr(node, "node_tree", None) is None:
                return ShaderParts()
            self._feed_group(graph, node)
        return ShaderParts(
            *(Value(graph, node.outputs[f"{source.identifier} {field}"]) for field in ShaderParts._fields)
        )

    def _feed_group(self, graph: Graph, node: bpy.types.Node) -> None:
        self._add_group_sockets(present(instance_of(ShaderNodeGroup, node).node_tree))
        self._feed_parts(graph, node)

    def _feed_parts(self, graph: Graph, node: bpy.types.Node) -> None:
        """Feed the five vector inputs that go with each shader input of a group node or a group output."""
        for socket in [socket for socket in node.inputs if socket.type == "SHADER"]:
            for field, value in self._of_input(graph, socket)._asdict().items():
                graph.feed(node.inputs[f"{socket.identifier} {field}"], value)

    def _add_group_sockets(self, tree: NodeTree) -> None:
        """Give a group five vector sockets for each of its shader sockets, once."""
        if tree in self._groups:
            return
        self._groups.add(tree)
        interface = present(tree.interface)
        shaders = [item for item in interface.items_tree if isinstance(item, NodeTreeInterfaceSocketShader)]
        for identifier, is_input in [(item.identifier, item.in_out == "INPUT") for item in shaders]:
            for field in ShaderParts._fields:
                side = "INPUT" if is_input else "OUTPUT"
                interface.new_socket(f"{identifier} {field}", in_out=side, socket_type="NodeSocketVector")
        for output in [node for node in tree.nodes if isinstance(node, NodeGroupOutput) and node.is_active_output]:
            self._feed_parts(Graph(tree), output)

    def _of_shader(self, graph: Graph, node: bpy.types.Node) -> ShaderParts:
        def given(default: Input, *names: str) -> Input:
            sockets = (socket for name in names for socket in node.inputs if socket.name == name and socket.enabled)
            return next((graph.given(socket) for socket in sockets), default)

        def scaled(vector: Input, by: Input) -> Value:
            return graph.node("ShaderNodeVectorMath", vector, by, operation="SCALE")[0]

        colour, alpha = given((0.8, 0.8, 0.8), "Base Color", "Color"), given(1.0, "Alpha")
        self.has_cutouts |= node.type in CLEAR or not isinstance(alpha, float) or alpha < 1
        if node.type in CLEAR:
            return ShaderParts(clearness=given((1, 1, 1), "Color"))
        if node.type in ("EMISSION", "BACKGROUND"):
            return ShaderParts(emission=scaled(colour, given(1.0, "Strength")))
        normal = given(None, "Normal")
        normal = normal if isinstance(normal, Value) else graph.node("ShaderNodeNewGeometry")["Normal"]
        roughness = 1.0 if node.type == "BSDF_DIFFUSE" else given(1.0, "Roughness")
        surface = graph.vector(1.0, roughness, given(float(node.type in METALS), "Metallic"))
        emission = scaled(given((0, 0, 0), "Emission Color"), given(0.0, "Emission Strength"))
        colour, normal, surface, emission = (scaled(part, alpha) for part in (colour, normal, surface, emission))
        return ShaderParts(colour, normal, surface, emission, 1 - scaled((1, 1, 1), alpha))


def _cycles_output(material: Material) -> tuple[Graph, bpy.types.Node]:
    """Return a material's graph and the output that Cycles renders, making either if it is missing."""
    if material.node_tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        colour, roughness, metallic = material.diffuse_color[:3], material.roughness, material.metallic
        plain = emptied(material)
        material.use_nodes = True
        shader = plain.node("ShaderNodeBsdfPrincipled", Base_Color=colour, Roughness=roughness, Metallic=metallic)
        plain.node("ShaderNodeOutputMaterial", shader)
    graph = Graph(tree := present(material.node_tree))
    output = tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE")
    output = output or graph.node("ShaderNodeOutputMaterial").node
    set_options(output, target="CYCLES")
    return graph, output
