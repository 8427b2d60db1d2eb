"""The HTTP server. Start with `app`, which lists the routes and the middleware.

`auth` and `rate` are the middleware. `endpoint` serves GraphQL, `files` uploads and downloads, `monitoring`
health checks and metrics, and `console` the web console. `links` signs file URLs, and `server` runs the
application under uvicorn.
"""
