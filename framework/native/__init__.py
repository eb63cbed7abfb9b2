"""The three kinds of rules table (compiled, tree, reference), and Python's grip on them."""
