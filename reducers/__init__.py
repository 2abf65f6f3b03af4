"""Reduce and combine functions: partial results in, merged or final results out."""
