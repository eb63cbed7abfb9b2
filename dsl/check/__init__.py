"""The checker: a syntax tree to typed rules."""
