"""The optimizer: a file per pass, the pipeline table and the counters."""
