"""The workflow (focus, queue, judgements, jobs) and its storage."""
