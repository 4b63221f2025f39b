"""Casting rays at still and moving obstacles."""
