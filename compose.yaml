# One container:  docker compose up -d
# Scaled out:     docker compose --profile scale-out up -d --scale boss=0
# docs/deployment.md explains both.
name: ai-boss

x-boss: &boss
  build: .
  image: ai-boss:local
  pull_policy: never
  restart: unless-stopped
  # Longer than BOSS_GRACE_SECONDS, the time that running steps get.
  stop_grace_period: 35s
  shm_size: 256m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-environment: &environment
  BOSS_PUBLIC_URL: ${BOSS_PUBLIC_URL:-}
  BOSS_HOST_NAMES: ${BOSS_HOST_NAMES:-}
  BOSS_STORAGE_URL: ${BOSS_STORAGE_URL:-}
  BOSS_ALLOW_PRIVATE_HOSTS: ${BOSS_ALLOW_PRIVATE_HOSTS:-}

x-scaled: &scaled
  <<: *boss
  profiles: [scale-out]
  environment:
    <<: *environment
    BOSS_DATABASE_URL: postgresql://boss:${BOSS_SERVICES_PASSWORD:-}@postgres/boss
    BOSS_REDIS_URL: redis://:${BOSS_SERVICES_PASSWORD:-}@redis/0
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

x-background: &background
  <<: *scaled
  # The image's check asks the web server, which these do not run.
  healthcheck: {disable: true}

services:
  boss:
    <<: *boss
    environment: *environment
    ports: ["${BOSS_LISTEN:-127.0.0.1:8700}:8700"]

  web:
    <<: *scaled
    command: [web, --host, 0.0.0.0]
    ports: ["${BOSS_LISTEN:-127.0.0.1:8700}:8700"]

  worker:
    <<: *background
    command: [worker, --queues, "default,models,browser"]

  verifier:
    <<: *background
    command: [worker, --queues, verify, --threads, "4"]
    # The blobs alone: it cannot read model keys or sign-ins.
    volumes:
      - {type: volume, source: data, target: /data/blobs, volume: {subpath: blobs}}
    depends_on:
      web: {condition: service_healthy}

  beat:
    <<: *background
    command: [beat]

  bridge:
    <<: *background
    command: [bridge]

  watchdog:
    <<: *background
    command: [watchdog]

  postgres:
    image: postgres:17
    profiles: [scale-out]
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: boss
      # PostgreSQL refuses to start while this is empty.
      POSTGRES_PASSWORD: ${BOSS_SERVICES_PASSWORD:-}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, boss]
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    profiles: [scale-out]
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${BOSS_SERVICES_PASSWORD:-}"]

volumes:
  data:
  postgres:
