"""What every layer shares: cameras, frames, geometry, classes, conditions and parameters."""
