"""The Ply language: text to typed rules, and typed rules to C or to the interpreter."""
