"""Everything that reads or writes Blender's data."""
