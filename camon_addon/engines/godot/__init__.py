"""The files of a Godot project. Nothing here needs Blender."""
