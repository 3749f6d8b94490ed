"""Reviewing each turn of a coding agent, through the hooks that the agent runs."""
