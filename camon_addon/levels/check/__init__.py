"""Check Level: finding what would go wrong in the game."""
