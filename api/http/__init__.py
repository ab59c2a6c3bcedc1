"""The operations over HTTP: DRF views, the OpenAPI document and the event stream."""
