"""The trusted process that owns the browser and the worker."""
