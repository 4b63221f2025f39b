"""Audit Level: playing the cameras on every spot of the floor."""
