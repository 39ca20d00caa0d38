"""Pictures, and the folder of results that a run leaves."""
