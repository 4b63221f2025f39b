"""Audit Level and Place Cameras in Blender."""
