"""The audit and event log, jobs, idempotency keys, blobs, transitions and fault points."""
