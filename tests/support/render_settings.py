"""Render and output settings of production scenes, none of which changes what the camera sees."""

import bpy


def _output(scene, media_type, file_format):
    if hasattr(scene.render.image_settings, "media_type"):
        scene.render.image_settings.media_type = media_type
    scene.render.image_settings.file_format = file_format


def video(scene):
    _output(scene, "VIDEO", "FFMPEG")


def multilayer_exr(scene):
    _output(scene, "MULTI_LAYER_IMAGE", "OPEN_EXR_MULTILAYER")


def stereo(scene):
    scene.render.use_multiview = True


def empty_border(scene):
    render = scene.render
    render.use_border = render.use_crop_to_border = True
    render.border_min_x = render.border_max_x = 0.5


def sequencer_strips(scene):
    strips = scene.sequence_editor_create().strips
    strips.new_scene("Other", bpy.data.scenes.new("Other"), 1, 1)
    strips.new_image("Missing", "//missing.png", 2, 1)


def compositor(scene):
    if bpy.app.version >= (5, 0):
        scene.compositing_node_group = bpy.data.node_groups.new("Unfinished", "CompositorNodeTree")
    else:
        scene.use_nodes = True
        scene.node_tree.nodes.clear()


def extras(scene):
    render = scene.render
    render.use_stamp = render.use_freestyle = render.use_lock_interface = render.use_render_cache = True
    render.use_overwrite, render.use_placeholder, render.resolution_percentage = False, True, 1
    scene.frame_step, scene.view_settings.exposure = 7, 0.5


def other_layer_only(scene):
    scene.view_layers.new("Other")
    scene.view_layers[0].use, scene.render.use_single_layer = False, True


HARMLESS = [video, multilayer_exr, stereo, empty_border, sequencer_strips, compositor, extras]
