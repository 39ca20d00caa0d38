"""From sensor messages to frames, live or recorded."""
