"""Decide whether what a probe found is right, and say what went wrong."""
