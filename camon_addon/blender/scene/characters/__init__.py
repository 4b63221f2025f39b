"""What a character consists of, where its head is, and which way it faces."""
