"""Reading the scene's zones, rails and game cameras into a level."""
