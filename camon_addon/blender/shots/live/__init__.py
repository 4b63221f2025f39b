"""What answers the artist at once: the kept scene, solving in it, the boxes to drag, and the live camera."""
