"""Rectification and ELAS depth."""
