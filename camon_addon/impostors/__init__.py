"""Impostors without Blender: views, packing, pages, metadata and advice."""
