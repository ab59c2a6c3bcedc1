"""A backup is one ZIP file: every table as JSON Lines, the blobs, and a manifest of hashes."""
