"""Files for game engines."""
