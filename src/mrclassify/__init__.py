"""Text and table classification with MapReduce."""
