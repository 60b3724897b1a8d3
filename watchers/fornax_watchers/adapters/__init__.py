"""What the adapters of all agents are built from."""
