"""Runs the launch file where `ros2 launch` is not installed."""
