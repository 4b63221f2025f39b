"""The timeline: reading animation, writing keys and markers, and Time Stretching."""
