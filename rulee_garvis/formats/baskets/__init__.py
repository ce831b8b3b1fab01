"""From rows of cells to baskets: the four layouts, and the guesses that choose among them."""
