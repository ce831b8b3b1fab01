"""The usual limits on one SQL query. They stand apart so that naming them does not load DuckDB."""

SECONDS = 10
MEGABYTES = 2048
