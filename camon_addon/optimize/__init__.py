"""General searches that know nothing about cameras."""
