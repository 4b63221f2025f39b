"""Game cameras without Blender: the level file, the director that plays it, and its checks."""
