"""One mrjob class a module; each also runs alone with ``python -m``."""
