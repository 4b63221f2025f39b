"""Game cameras as scene objects: making them, reading them into a level, and playing that."""
