"""The third-person follow camera of Bourne and Sattar."""
