"""Cover Scene in Blender: its cast and lines, reading the stage, and storing the edit as shots."""
