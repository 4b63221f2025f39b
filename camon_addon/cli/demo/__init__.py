"""The scenes and pictures of `camon demo`."""
