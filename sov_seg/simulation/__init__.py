"""A seeded street, seen through the reference headset."""
