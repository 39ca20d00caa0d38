"""Gravity, odometry and the ground plane."""
