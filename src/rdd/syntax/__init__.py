"""The one place that knows grammars and comments. `file.ParsedFile` is the way in for most callers.

Lines are indexed from zero throughout. Nothing is imported here, since most commands parse nothing.
"""
