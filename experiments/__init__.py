"""The experiments of the four papers: ``python -m experiments NAME``."""
