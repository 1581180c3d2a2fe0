"""CSV, TSV, Excel and Parquet."""
