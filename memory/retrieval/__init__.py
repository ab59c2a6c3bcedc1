"""Finding messages and memories: terms, the index, two scorers, and their fusion."""
