"""Editing what a scene stores of its shots: the list, and each shot's pins, holds and preset."""
