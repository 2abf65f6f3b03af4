"""Runner configurations, the papers' presets and stop-word lists."""
