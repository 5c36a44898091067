"""The HTTP server: the survey, the dashboard and the API behind common guards."""
