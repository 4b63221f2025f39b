"""`camon batch`: commands over many files, each in a process of its own."""
