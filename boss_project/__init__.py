"""Settings, URLs, ASGI and the Celery app."""
