"""Chains of jobs, the same on every runner."""
