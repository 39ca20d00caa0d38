"""Everything that imports ROS 2."""
