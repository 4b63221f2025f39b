"""The steps of the hybrid solver: find viewpoints, chain them into a path, and refine it."""
