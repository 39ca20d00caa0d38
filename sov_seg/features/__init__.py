"""Superpixels and what describes them."""
