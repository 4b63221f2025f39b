"""Exports to game engines."""
