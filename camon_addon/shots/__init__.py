"""Goals, solvers and the quality report, on arrays alone."""
