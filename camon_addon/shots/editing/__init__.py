"""The rules of cutting from one shot to the next."""
