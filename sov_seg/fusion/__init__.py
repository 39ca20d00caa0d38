"""The global point cloud, and the entrance of the labelling path."""
