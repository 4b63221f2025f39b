"""Turning a solved move into the keyframes of whatever carries the camera: its own channels, or a rig's controls."""
