from memory.models.extracts import Extract
from memory.models.manifests import Manifest
from memory.models.memories import Memory, Use
from memory.models.postings import Postings
from memory.models.summaries import Summary

__all__ = ["Extract", "Manifest", "Memory", "Postings", "Summary", "Use"]
