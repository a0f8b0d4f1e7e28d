"""A recording, through an enhancer, to a safe output."""
