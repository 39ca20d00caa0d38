"""What every node runs on: its loop, inputs, parameters, heartbeat and entry point."""
