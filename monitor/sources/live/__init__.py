"""Live feeds, followed through restarts and broken connections."""
