"""Files to and from engine objects."""
