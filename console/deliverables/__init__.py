"""The Deliverables workspace: each result beside what was found about it."""
