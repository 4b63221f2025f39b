"""Digests that tell whether the scene has changed: for the motion cache, and for marking shots as Outdated."""
