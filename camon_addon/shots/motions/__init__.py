"""The ways in which a camera may move, such as a pan, a dolly or an orbit."""
