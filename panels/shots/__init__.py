"""The panels and the overlay of Solve Camera."""
