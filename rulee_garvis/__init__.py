"""Turn thousands of association rules into the few worth acting on."""
