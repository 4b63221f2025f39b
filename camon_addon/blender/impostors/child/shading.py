"""Rewiring any material so that one render gives every map. It runs in the child process, on the file's copy.

Beside each shader link run five vectors that say what the shader is made of. Mix and Add nodes and node groups treat
them as they treat the shaders.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy

from ....impostors.recipe import Recipe
from ...data.nodes import Graph, Value, all_nodes, emptied

AOVS = ("normal", "depth", "orm", "emission", "tint", "coverage")
CLEAR = ("BSDF_TRANSPARENT", "HOLDOUT")
METALS = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC")
OCCLUSION_RAYS = 1  # for each sample
NEARLY_BLACK = 1e-9  # Cycles drops an emission of exactly zero, and rays pass a material that is left with no shader


class Makeup(NamedTuple):
    """Each is weighted by how much of the shader it stands for."""

    albedo: Any = (0, 0, 0)
    normal: Any = (0, 0, 0)
    surface: Any = (0, 0, 0)  # weight, roughness and metallic
    emission: Any = (0, 0, 0)
    clearness: Any = (0, 0, 0)


class Rewiring:
    def __init__(self, recipe: Recipe, occlusion_reach: float) -> None:
        self._recipe, self._reach = recipe, occlusion_reach
        self._known: dict[Any, Makeup] = {}
        self._groups: set[Any] = set()
        self._emitters: list[tuple[Graph, bpy.types.NodeSocket, dict[str, Value | float]]] = []
        self.has_cutouts = False

    def rewire(self, materials: Sequence[Any]) -> None:
        """All are read before any is changed, since a cut-out in one affects the occlusion of all."""
        for read in [self._read(material) for material in materials]:
            self._show(*read)

    def prepare_for_light(self, materials: Sequence[bpy.types.Material]) -> None:
        """For the lit map, which keeps the materials' own shaders but must show the same surfaces as the others."""
        for material in materials:
            graph, output = _cycles_output(material)
            self._replace_shader_to_rgb(graph)
            if _is_fog(output):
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

    def _read(self, material: Any) -> tuple[Graph, Any, Makeup, Any]:
        graph, output = _cycles_output(material)
        self._replace_shader_to_rgb(graph)
        self.has_cutouts |= _is_fog(output)
        made = Makeup(clearness=(1, 1, 1)) if _is_fog(output) else self._of_input(graph, output.inputs["Surface"])
        for stale in [node for node in graph.tree.nodes if node.type == "OUTPUT_AOV"]:
            graph.tree.nodes.remove(stale)
        for link in output.inputs["Volume"].links or ():
            graph.tree.links.remove(link)
        material.cycles.emission_sampling = "NONE"
        return graph, material, Makeup(*(graph.math("ADD", part, (0, 0, 0)) for part in made)), output

    def _show(self, graph: Graph, material: Any, made: Makeup, output: Any) -> None:
        """AOVs ignore transparency, so each sample is wholly clear or covered, by chance if alpha is partial."""
        geometry, alpha = graph.node("ShaderNodeNewGeometry"), (1 - made.clearness.dot((1 / 3,) * 3)).clamped()
        covered: Any = 1.0
        if self.has_cutouts:
            covered = alpha > graph.node("ShaderNodeTexWhiteNoise", geometry["Position"])["Value"] * 0.998 + 0.001
        if material.use_backface_culling:
            covered = (1 - geometry["Backfacing"]) * covered
        weight, roughness, metallic = made.surface.parts()
        unshaded = (1 - weight / alpha).clamped()  # a shader that only glows has that as its colour
        albedo = made.albedo / graph.math("MAXIMUM", weight, alpha) + (made.emission / alpha).clamped() * unshaded
        values = {"coverage": covered, "depth": geometry["Position"], "emission": made.emission / alpha}
        values["normal"] = (made.normal + geometry["Normal"] * 1e-4).unit()
        if "orm" in self._recipe.maps:
            values["orm"] = graph.vector(
                self._occlusion(graph), roughness / weight + (weight < 1e-6), metallic / weight
            )
        if self._recipe.tint == "attribute":
            values["tint"] = graph.node("ShaderNodeAttribute", attribute_name=self._recipe.tint_name)["Fac"]
        elif self._recipe.tint == "material" and material.name_full == self._recipe.tint_name:
            values["tint"] = covered
        for name in (name for name in values if name in (*self._recipe.maps, "coverage")):
            graph.node("ShaderNodeOutputAOV", values[name] * covered, aov_name=name)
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
        """Toon materials ramp the light that EEVEE finds, which Cycles takes for black. They get full light."""
        for node in list(graph.tree.nodes):
            if node.type == "GROUP" and any(inner.type == "SHADERTORGB" for inner in all_nodes(node.node_tree)):
                self._feed_group(graph, node)
                self._replace_shader_to_rgb(Graph(node.node_tree))
            elif node.type == "SHADERTORGB":
                made = self._of_input(graph, node.inputs[0])
                colour = graph.math("ADD", made.albedo, made.emission)
                alpha = 1 - graph.math("DOT_PRODUCT", made.clearness, (1 / 3,) * 3)
                for output, value in zip(node.outputs, (colour, alpha), strict=True):
                    for socket in [link.to_socket for link in output.links or () if not link.is_muted]:
                        graph.feed(socket, value)

    def _occlusion(self, graph: Graph) -> Any:
        """An imported glTF material's own, or else traced."""
        for node in graph.tree.nodes:
            if node.type == "GROUP" and (socket := node.inputs.get("Occlusion")) and socket.is_linked:
                return graph.given(socket)
        traced = graph.node("ShaderNodeAmbientOcclusion", Distance=self._reach, samples=OCCLUSION_RAYS)["AO"]
        return (traced + 1) / 2 if self.has_cutouts else traced  # its rays take clear texels for solid

    def _of_input(self, graph: Graph, socket: Any) -> Makeup:
        source = next((link.from_socket for link in socket.links if not link.is_muted), None)
        if source is None:
            return Makeup()
        if source not in self._known:
            self._known[source] = self._of_output(graph, source)
        return self._known[source]

    def _of_output(self, graph: Graph, source: Any) -> Makeup:
        node = source.node
        if node.mute or node.type == "REROUTE":
            passed = next((link.from_socket for link in node.internal_links if link.to_socket == source), None)
            return self._of_input(graph, passed or node.inputs[0]) if passed or node.type == "REROUTE" else Makeup()
        if source.type != "SHADER":
            return Makeup(emission=Value(graph, source))
        if node.type in ("GROUP", "GROUP_INPUT"):
            return self._through_group(graph, node, source)
        if node.type in ("MIX_SHADER", "ADD_SHADER"):
            pairs = zip(*(self._of_input(graph, socket) for socket in node.inputs[-2:]), strict=True)
            if node.type == "ADD_SHADER":
                return Makeup(*(graph.math("ADD", *pair) for pair in pairs))
            share = graph.math("ADD", 0.0, 0.0)
            graph.feed(share.socket.node.inputs[0], graph.given(node.inputs[0]))
            return Makeup(*(graph.mix(share.clamped(), *pair) for pair in pairs))
        return self._of_shader(graph, node)

    def _through_group(self, graph: Graph, node: Any, source: Any) -> Makeup:
        if node.type == "GROUP":
            if node.node_tree is None:
                return Makeup()
            self._feed_group(graph, node)
        return Makeup(*(Value(graph, node.outputs[f"{source.identifier} {field}"]) for field in Makeup._fields))

    def _feed_group(self, graph: Graph, node: bpy.types.ShaderNodeGroup) -> None:
        self._widen(node.node_tree)
        for socket in [socket for socket in node.inputs if socket.type == "SHADER"]:
            for field, value in self._of_input(graph, socket)._asdict().items():
                graph.feed(node.inputs[f"{socket.identifier} {field}"], value)

    def _widen(self, tree: Any) -> None:
        if tree in self._groups:
            return
        self._groups.add(tree)
        shaders = [item for item in tree.interface.items_tree if getattr(item, "socket_type", "") == "NodeSocketShader"]
        for identifier, side in [(item.identifier, item.in_out) for item in shaders]:
            for field in Makeup._fields:
                tree.interface.new_socket(f"{identifier} {field}", in_out=side, socket_type="NodeSocketVector")
        graph = Graph(tree)
        for output in [node for node in tree.nodes if node.type == "GROUP_OUTPUT" and node.is_active_output]:
            for socket in [socket for socket in output.inputs if socket.type == "SHADER"]:
                for field, value in self._of_input(graph, socket)._asdict().items():
                    graph.feed(output.inputs[f"{socket.identifier} {field}"], value)

    def _of_shader(self, graph: Graph, node: Any) -> Makeup:
        def given(default: Any, *names: str) -> Any:
            sockets = (socket for name in names for socket in node.inputs if socket.name == name and socket.enabled)
            return next((graph.given(socket) for socket in sockets), default)

        def scaled(vector: Any, by: Any) -> Value:
            return graph.node("ShaderNodeVectorMath", vector, by, operation="SCALE")[0]

        colour, alpha = given((0.8, 0.8, 0.8), "Base Color", "Color"), given(1.0, "Alpha")
        self.has_cutouts |= node.type in CLEAR or isinstance(alpha, Value) or alpha < 1
        if node.type in CLEAR:
            return Makeup(clearness=given((1, 1, 1), "Color"))
        if node.type in ("EMISSION", "BACKGROUND"):
            return Makeup(emission=scaled(colour, given(1.0, "Strength")))
        normal = given(None, "Normal")
        normal = normal if isinstance(normal, Value) else graph.node("ShaderNodeNewGeometry")["Normal"]
        roughness = 1.0 if node.type == "BSDF_DIFFUSE" else given(1.0, "Roughness")
        surface = graph.vector(1.0, roughness, given(float(node.type in METALS), "Metallic"))
        emission = scaled(given((0, 0, 0), "Emission Color"), given(0.0, "Emission Strength"))
        colour, normal, surface, emission = (scaled(part, alpha) for part in (colour, normal, surface, emission))
        return Makeup(colour, normal, surface, emission, 1 - scaled((1, 1, 1), alpha))


def _cycles_output(material: bpy.types.Material) -> tuple[Graph, bpy.types.Node]:
    """A material's nodes, and the output that Cycles renders. One that has no nodes, or only EEVEE's, is given it."""
    if material.node_tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        colour, roughness, metallic = material.diffuse_color[:3], material.roughness, material.metallic
        plain = emptied(material)
        material.use_nodes = True
        shader = plain.node("ShaderNodeBsdfPrincipled", Base_Color=colour, Roughness=roughness, Metallic=metallic)
        plain.node("ShaderNodeOutputMaterial", shader)
    graph = Graph(material.node_tree)
    output = graph.tree.get_output_node("CYCLES") or graph.tree.get_output_node("EEVEE")
    output = output or graph.node("ShaderNodeOutputMaterial").node
    output.target = "CYCLES"
    return graph, output


def _is_fog(output: bpy.types.Node) -> bool:
    return output.inputs["Volume"].is_linked and not output.inputs["Surface"].is_linked
