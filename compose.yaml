# A whole cluster on one machine. Copy deploy/compose.env to .env, fill it in, then: docker compose up --detach
# docs/operations.md has the rest.

x-prooflisten: &prooflisten
  image: prooflisten:local
  pull_policy: never  # `migrate` builds it, and all the others wait for that service
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-settings: &settings
  PROOFLISTEN_DATABASE_URL: postgresql://prooflisten@postgres:5432/prooflisten
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
  PROOFLISTEN_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  PROOFLISTEN_HOME: /data/home
  PROOFLISTEN_MODEL_CACHE: /data/models/prooflisten
  HF_HOME: /data/models/huggingface
  # Each container has a name of its own. One host name and one slot folder make them share one recogniser.
  PROOFLISTEN_HOST: ${WORKER_HOST:-docker}
  PROOFLISTEN_SLOT_DIR: /data/slots

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 30s

services:
  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: prooflisten
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while it first sets itself up, the server answers only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, prooflisten]
      interval: 5s
      retries: 12

  redis:
    image: redis:7.2
    user: redis
    restart: unless-stopped
    command: [redis-server, --port, "6379", --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
      retries: 12

  migrate:
    <<: *prooflisten
    build:
      context: .
      dockerfile: deploy/Dockerfile
    pull_policy: build
    command: [db, upgrade]
    environment: *settings
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  scheduler:
    <<: *prooflisten
    command: [scheduler, --metrics-address, 0.0.0.0, --metrics-port, "9555"]
    environment: *settings
    ports: ["127.0.0.1:9555:9555"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9555/metrics')"]

  worker:
    <<: *prooflisten
    command: [worker]
    environment: *settings
    volumes: ["home:/data/home", "models:/data/models", "slots:/data/slots"]
    stop_grace_period: 30s
    healthcheck:
      <<: *health
      interval: 2m
      test: [CMD, prooflisten, doctor, --no-models]

  flower:
    <<: *prooflisten
    command: [flower, --address, 0.0.0.0, --port, "5555"]
    environment:
      PROOFLISTEN_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
      PROOFLISTEN_CLUSTER__FLOWER_PASSWORD: ${FLOWER_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5555/healthcheck')"]

  # For one-off commands: docker compose run --rm --volume "$PWD/book:/book:ro" cli submit /book
  cli:
    <<: *prooflisten
    profiles: [cli]
    command: [status]
    environment: *settings
    volumes: ["home:/data/home", "models:/data/models", "slots:/data/slots"]
    restart: "no"

volumes:
  postgres:
  redis:
  home:  # the media store, and the reports
  models:
  slots:
    name: prooflisten-slots  # the same for every project on this machine
