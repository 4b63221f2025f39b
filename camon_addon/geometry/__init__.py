"""Rays, lenses, curves and rotations, on arrays alone."""
