"""Showing a level in the viewport, and previewing its cameras there."""
