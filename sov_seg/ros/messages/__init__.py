"""The stages' outputs as standard messages, and back."""
