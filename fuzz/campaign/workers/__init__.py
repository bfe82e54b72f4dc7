"""The processes that generate, judge and shrink programs, on this machine or on a Dask cluster."""
