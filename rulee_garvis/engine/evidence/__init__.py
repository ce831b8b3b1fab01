"""Whether a rule is real, where it holds, and what it is worth."""
