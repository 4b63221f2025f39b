"""The cards that show a baked impostor in a scene, alone or as a crowd."""
