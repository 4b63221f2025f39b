"""Solve Camera in Blender: read a stored shot, solve it, and key the camera."""
