"""Place Cameras: choosing cameras and zones that cover the floor."""
