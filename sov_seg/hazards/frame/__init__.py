"""What one frame shows: the relief of the ground, what stands on it, and how far each ray sees."""
