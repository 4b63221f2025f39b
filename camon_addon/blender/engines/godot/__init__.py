"""Export to Godot."""
