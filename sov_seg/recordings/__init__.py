"""Bags, data sets and calibration files, read and written without ROS."""
