"""The few calls that we use of ROS libraries that have no wheels."""
