"""The solvers, each of which turns a shot's goals into a camera path."""
