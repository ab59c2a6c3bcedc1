"""Memories, summaries, retrieval and context manifests."""
