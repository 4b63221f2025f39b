"""See-through materials as artists and importers build them, and what Cycles shows through them."""

import math

import bpy
import numpy as np

from camon_addon.cli.demo.props import add_object


class Nodes:
    """A new material with a black Principled BSDF, so that only what is seen through it is bright."""

    def __init__(self, name="Material"):
        self.material = bpy.data.materials.new(name)
        if self.material.node_tree is None:
            self.material.use_nodes = True
        self.tree = self.material.node_tree
        self.principled = self.tree.nodes["Principled BSDF"]
        self.set(self.principled, {"Base Color": (0, 0, 0, 1), "Specular IOR Level": 0})

    def add(self, kind, inputs=(), **settings):
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        return self.set(node, dict(inputs))

    def set(self, node, inputs):
        for key, value in inputs.items():
            if isinstance(value, bpy.types.Node | bpy.types.NodeSocket):
                self.tree.links.new(value.outputs[0] if isinstance(value, bpy.types.Node) else value, node.inputs[key])
            else:
                node.inputs[key].default_value = value
        return node

    def with_inputs(self, **inputs):
        self.set(self.principled, {name.replace("_", " "): value for name, value in inputs.items()})
        return self.material

    def with_surface(self, shader):
        self.set(self.tree.nodes["Material Output"], {"Surface": shader})
        return self.material

    def mixed_with_clear(self, opacity):
        return self.with_surface(
            self.add("MixShader", {0: opacity, 1: self.add("BsdfTransparent"), 2: self.principled})
        )

    def texture(self, alpha, vector=None, **settings):
        """`alpha` has row 0 at the bottom. It is the image's grey too."""
        image = bpy.data.images.new("Alpha", alpha.shape[1], alpha.shape[0], alpha=True)
        image.alpha_mode = "CHANNEL_PACKED"
        image.pixels = np.repeat(alpha.astype(float).ravel(), 4).tolist()
        image.pack()
        return self.add("TexImage", {"Vector": vector} if vector else {}, image=image, **settings)


def lower_part(share):
    return np.repeat(np.arange(100)[:, None] < 100 * share, 100, axis=1)


def constant_alpha(alpha):
    return Nodes().with_inputs(Alpha=alpha)


def cut_out(alpha):
    nodes = Nodes()
    return nodes.with_inputs(Alpha=nodes.texture(alpha).outputs["Alpha"])


def gltf_mask(alpha, cutoff=0.5):
    nodes = Nodes()
    below = nodes.add("Math", {0: nodes.texture(alpha).outputs["Alpha"], 1: cutoff}, operation="LESS_THAN")
    return nodes.with_inputs(Alpha=nodes.add("Math", {0: 1, 1: below}, operation="SUBTRACT"))


def tiled_mask(alpha, tiles, turn):
    nodes = Nodes()
    inputs = {"Vector": nodes.add("TexCoord").outputs["UV"], "Scale": (tiles, tiles, 1), "Rotation": (0, 0, turn)}
    return nodes.mixed_with_clear(nodes.texture(alpha, nodes.add("Mapping", inputs)))


def glass(roughness=0.0, colour=(1, 1, 1, 1)):
    return Nodes("Glass").with_inputs(Transmission_Weight=1, Roughness=roughness, Base_Color=colour, IOR=1.05)


def culled():
    material = Nodes("Culled").material
    material.use_backface_culling = True
    return material


def card(material, y=-2.0, size=(3, 3), faces_front=True, name="Card"):
    """Upright, with its middle 0.9 up. Its front looks towards -Y."""
    (x, z), mesh = np.divide(size, 2), bpy.data.meshes.new(name)
    mesh.from_pydata([(-x, 0, -z), (x, 0, -z), (x, 0, z), (-x, 0, z)], [], [(0, 1, 2, 3)])
    mesh.uv_layers.new()
    mesh.materials.append(material)
    if not faces_front:
        mesh.flip_normals()
    return add_object(name, mesh, (0, y, 0.9))


def glowing_hero():
    """Flat, so that its share of the surface is its share of the picture."""
    nodes = Nodes("Glow")
    return card(nodes.with_surface(nodes.add("Emission")), 0, (0.8, 1.8), name="Hero")


def pin_in_front(shot, distance=6):
    shot.motion = "STATIC"
    pin = shot.pins.add()
    pin.frame, pin.location = shot.id_data.frame_start, (0.01, -distance, 0.9)
    pin.rotation = (math.sqrt(0.5), math.sqrt(0.5), 0, 0)
    return shot


def rendered_visibility(frames, folder):
    """On each frame, the light that reaches the camera from the glowing hero, over what would with nothing between.

    It leaves the scene set up for Cycles.
    """
    scene, render = bpy.context.scene, bpy.context.scene.render
    if render.engine != "CYCLES":
        for material in (material for material in bpy.data.materials if material.use_backface_culling):
            _cull_in_cycles(material)
    render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.cycles.diffuse_bounces = scene.cycles.glossy_bounces = 0
    render.use_border = render.use_multiview = render.use_sequencer = render.use_stamp = False
    render.resolution_percentage = round(100 * 128 / render.resolution_y)
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(folder / "frame.exr")

    def light(frame):
        scene.frame_set(frame)
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(render.filepath)
        total = np.array(image.pixels[:])[1::4].sum()
        bpy.data.images.remove(image)
        return total

    shown = [light(frame) for frame in frames]
    for obj in scene.objects:
        obj.hide_render = obj.type != "CAMERA" and obj.name != "Hero"
    return np.divide(shown, [light(frame) for frame in frames])


def _cull_in_cycles(material):
    """Cycles ignores Backface Culling, and EEVEE is too slow without a GPU."""
    tree = material.node_tree
    surface = tree.nodes["Material Output"].inputs["Surface"]
    mix, clear, geometry = (tree.nodes.new(f"ShaderNode{k}") for k in ("MixShader", "BsdfTransparent", "NewGeometry"))
    for index, output in enumerate((geometry.outputs["Backfacing"], surface.links[0].from_socket, clear.outputs[0])):
        tree.links.new(output, mix.inputs[index])
    tree.links.new(mix.outputs[0], surface)
