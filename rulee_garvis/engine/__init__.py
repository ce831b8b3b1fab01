"""Arrays in, arrays out: no web, no files, no storage."""
