"""Blender's own data: transactions, keys, nodes, images and files."""
