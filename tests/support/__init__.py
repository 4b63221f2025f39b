"""What the tests share: scenes to build, and ways to look at a result."""
