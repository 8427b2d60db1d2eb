# One image for the API and the workers. Build it from the project's root:
#   docker build -f docker/Dockerfile -t leadline .
FROM node:20.20.2-bookworm-slim AS node

FROM python:3.11.13-slim-bookworm AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/leadline UV_LINK_MODE=copy
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --extra tracing --no-install-project
COPY . .
RUN uv sync --locked --no-dev --extra tracing --no-editable && test -f api/static/console/index.html

FROM python:3.11.13-slim-bookworm
RUN useradd --create-home --uid 10001 leadline && install -d -o leadline /data /models
COPY --from=build /opt/leadline /opt/leadline
ENV PATH=/opt/leadline/bin:$PATH LEADLINE_DATA_DIR=/data HF_HOME=/models LEADLINE_LOG_FORMAT=json
USER 10001
WORKDIR /home/leadline
EXPOSE 8000
ENTRYPOINT ["leadline"]
CMD ["serve", "--host", "0.0.0.0"]
