"""The one reader of the scene: surfaces, characters and materials as they render, and changes to them."""
