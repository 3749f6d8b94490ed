"""SQLite: the answers, the open findings, the history and the list of commits."""
