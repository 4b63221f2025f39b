"""The director, which plays a level's cameras as a game does."""
