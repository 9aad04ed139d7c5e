# Untested: no Docker engine has run this file yet. See docs/install.md.

services:
  procura:
    build: .
    restart: unless-stopped
    # Loopback only: put a proxy with https in front, and name its address in PROCURA_ORIGIN.
    ports: ["127.0.0.1:3000:3000"]
    env_file: .env
    environment:
      DATABASE_URL: postgres://procura:${POSTGRES_PASSWORD:?set it in .env}@postgres/procura
    # The signing keys. Without them the database cannot be used.
    volumes: ["keys:/data"]
    stop_grace_period: 15s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: procura
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "procura"]
      interval: 2s
      retries: 30

volumes:
  keys:
  database:
