# The cluster on one host. See docs/deployment.md.
name: leadline

x-service: &service
  restart: unless-stopped
  logging: {driver: local}

x-checks: &checks
  interval: 10s
  timeout: 20s
  retries: 6
  start_period: 60s

x-leadline: &leadline
  <<: *service
  image: leadline:0.1.0
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Settings of your own, such as a vision model.
  env_file: [{path: leadline.env, required: false}]
  environment:
    LEADLINE_ADMIN_TOKEN: ${LEADLINE_ADMIN_TOKEN:?run docker/make-secrets}
    LEADLINE_DATABASE_URL: postgresql://leadline:${POSTGRES_PASSWORD:?run docker/make-secrets}@postgres/leadline
    LEADLINE_BROKER_URL: amqp://leadline:${RABBITMQ_PASSWORD:?run docker/make-secrets}@rabbitmq/
    LEADLINE_INDEX_URL: http://:${WEAVIATE_KEY:?run docker/make-secrets}@weaviate:8080
    LEADLINE_BLOB_URL: s3://leadline:${S3_SECRET:?run docker/make-secrets}@leadline?endpoint=http://storage:8333
  volumes: ["models:/models"]
  # The servers can reach nothing. Leadline also needs the way out, for URLs and models.
  networks: [inside, outside]
  depends_on:
    postgres: {condition: service_healthy}
    rabbitmq: {condition: service_healthy}
    weaviate: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}

services:
  api:
    <<: *leadline
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [serve, --no-worker, --host, 0.0.0.0]
    ports: ["${LEADLINE_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *leadline
    # The image that `api` builds.
    pull_policy: never
    command: [worker]
    # Longer than LEADLINE_DRAIN_SECONDS.
    stop_grace_period: 150s
    healthcheck:
      <<: *checks
      interval: 2m
      timeout: 60s
      test: [CMD-SHELL, 'leadline status --corpus default | grep -q "^$$(hostname):"']

  postgres:
    <<: *service
    image: postgres:15.14-bookworm
    environment:
      POSTGRES_USER: leadline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/make-secrets}
    shm_size: 256m
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [inside]
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, leadline]

  rabbitmq:
    <<: *service
    image: rabbitmq:4.2.5
    # Its data is filed under its host's name.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: leadline
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?run docker/make-secrets}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    networks: [inside]
    healthcheck:
      <<: *checks
      # Not rabbitmq-diagnostics: run as root while the server starts, it makes a cookie that the server cannot read.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/5672"]

  weaviate:
    <<: *service
    image: semitechnologies/weaviate:1.39.0
    command: [--host, 0.0.0.0, --port, "8080", --scheme, http]
    environment:
      DISABLE_TELEMETRY: "true"
      GO_PROFILING_DISABLE: "true"
      API_BASED_MODULES_DISABLED: "true"
      AUTOSCHEMA_ENABLED: "false"
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "false"
      AUTHENTICATION_APIKEY_ENABLED: "true"
      AUTHENTICATION_APIKEY_USERS: leadline
      AUTHENTICATION_APIKEY_ALLOWED_KEYS: ${WEAVIATE_KEY:?run docker/make-secrets}
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
      CLUSTER_HOSTNAME: weaviate
    volumes: ["weaviate:/var/lib/weaviate"]
    networks: [inside]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8080/v1/.well-known/ready"]

  storage:
    <<: *service
    image: &seaweedfs chrislusf/seaweedfs:4.18
    command: [server, -s3, -ip=storage, -ip.bind=0.0.0.0, -master.telemetry=false, -s3.port.iceberg=0]
    environment:
      AWS_ACCESS_KEY_ID: leadline
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?run docker/make-secrets}
    volumes: ["storage:/data"]
    networks: [inside]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  bucket:
    image: *seaweedfs
    entrypoint: [sh, -c]
    command:
      - >-
        shell() { echo "$$1" | weed shell -master=storage:9333; };
        shell s3.bucket.list | grep -qw leadline || shell "s3.bucket.create -name leadline"
    networks: [inside]
    depends_on:
      storage: {condition: service_healthy}

networks:
  inside: {internal: true}
  outside: {}

volumes: {models: {}, postgres: {}, rabbitmq: {}, weaviate: {}, storage: {}}
