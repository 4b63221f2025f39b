"""The floor that a player can reach, its audit, and cameras placed for it. No Blender."""
