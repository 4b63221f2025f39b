"""The `camon` command."""
