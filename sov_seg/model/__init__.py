"""A trained model: its file, its forests and the names of its features."""
