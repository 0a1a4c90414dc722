"""The margin from the side: f as a ramp, whose slope ‖w‖ sets the width of the band."""
