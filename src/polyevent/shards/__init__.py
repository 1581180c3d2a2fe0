"""Parsing and tagging in shards: each is done once, in this process or on a Dask cluster."""
