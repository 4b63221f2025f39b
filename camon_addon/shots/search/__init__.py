"""The steps of the Hybrid solver: find viewpoints, chain them into a path, and refine it.

Viewpoints are chosen at knots, which are frames less than half a second apart.
"""
