"""The operators of impostors."""
