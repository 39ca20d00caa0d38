"""Objects, hazards and free space, from depth and the ground alone. Labels only name them."""
