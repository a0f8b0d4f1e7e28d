"""enhance_node and stereo_node: the way of a frame from a camera's topic to the enhanced ones."""
