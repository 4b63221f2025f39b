"""The operators of Solve Camera."""
