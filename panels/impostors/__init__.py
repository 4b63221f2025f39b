"""The panels of impostors."""
