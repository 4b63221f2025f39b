"""Measuring a finished camera move, and writing its report."""
