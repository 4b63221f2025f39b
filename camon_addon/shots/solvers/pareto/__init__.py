"""The Pareto solver and the alternatives, both picked from the best compromises between the goals."""
