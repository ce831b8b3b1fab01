"""How rules bear on one another, and on what the expert knows."""
