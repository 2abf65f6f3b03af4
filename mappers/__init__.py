"""Map functions: blocks of records in, keyed partial results out."""
