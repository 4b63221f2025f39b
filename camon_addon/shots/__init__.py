"""Solving a camera move from goals, on plain arrays and without Blender.

An eye is a camera's position. An aim is its yaw and pitch and, if it zooms, the logarithm of its zoom factor.
Shapes such as (t, n, 3) mean n cameras on each of t frames, and `frames` counts from the start of the shot.
"""
