"""Baking in this process, which spares a test the child's start, and reading the result with other tools."""

import json

import bpy
import numpy as np
from PIL import Image

from camon_addon.blender.data.blend_files import save_blend
from camon_addon.blender.data.nodes import emptied
from camon_addon.blender.impostors import baking
from camon_addon.blender.impostors.child import main
from camon_addon.blender.impostors.job import ChildJob
from camon_addon.core.progress import drain

SMALL = {"layout": "RING", "views": 4, "cell": 48}


class Baked:
    def __init__(self, path, notes=()):
        self.folder, self.notes, self.data = path.parent, notes, json.loads(path.read_text(encoding="utf-8"))
        self.sprites, self.texel = self.data["sprites"], self.data["world_size"] / self.data["cell"]

    def page(self, name, page=0):
        file = next(file["file"] for file in self.data["pages"][page]["files"] if file["map"] == name)
        return np.array(Image.open(self.folder / file), dtype=float)

    def sprite(self, name="albedo", index=0):
        s = self.sprites[index]
        pixels = self.page(name, s["page"])[s["y"] : s["y"] + s["height"], s["x"] : s["x"] + s["width"]]
        return pixels[:, ::-1] if s["mirrored"] else pixels

    def at(self, name, x, height, index=0):
        """The texel that lies x to the right of the source's origin, and that high above it."""
        s = self.sprites[index]
        pivot = s["width"] - s["pivot_x"] if s["mirrored"] else s["pivot_x"]
        return self.sprite(name, index)[int(s["pivot_y"] - height / self.texel), int(pivot + x / self.texel)]


def configure(source, **settings):
    for name, value in settings.items():
        setattr(source.camon.impostor, name, value)
    return source


def bake_here(source, folder, **settings):
    """It leaves the copy of the file open."""
    folder.mkdir(exist_ok=True)
    bpy.context.view_layer.update()
    described = baking.source_for_child(configure(source, **SMALL | settings), "it")
    save_blend(folder / "source.blend")
    answer = drain(main._bake(ChildJob((described,), bpy.context.scene.name_full, 1.0, str(folder)), folder))
    return Baked(folder / "it.impostor.json", answer.notes)


def painted(obj, build):
    """`build` makes a shader in the graph of a new material."""
    material = bpy.data.materials.new("Paint")
    graph = emptied(material)
    graph.node("ShaderNodeOutputMaterial", build(graph))
    obj.data.materials.clear()
    obj.data.materials.append(material)
    return obj


def principled(colour, **more):
    return lambda graph: graph.node("ShaderNodeBsdfPrincipled", Base_Color=colour, **more)
