"""Impostors in Blender: baking them in a child process, and the objects that show them."""
