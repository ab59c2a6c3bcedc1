"""Acting on drafts, plans and tasks. Only Current result offers these."""
