"""The child Blender, which renders sprites and comparisons from a copy of the file."""
