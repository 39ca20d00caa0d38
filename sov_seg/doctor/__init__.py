"""Checks a rig before a walk. Each finding comes with its remedy."""
