"""The language server: a view of the watcher's reviews, and the checks on text that is not saved yet."""
