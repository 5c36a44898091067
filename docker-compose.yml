# Serendip on Postgres. docs/deployment.md says how to start it and put HTTPS in front.
services:
  app:
    build: .
    restart: unless-stopped
    init: true
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      database:
        condition: service_healthy
    environment:
      SERENDIP_DATABASE_URL: postgresql://serendip@database/serendip
      PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in a file named .env}
      SERENDIP_PUBLIC_URL: ${SERENDIP_PUBLIC_URL:-http://localhost:8000}
      SERENDIP_TRUSTED_PROXIES: ${SERENDIP_TRUSTED_PROXIES:-}
      SERENDIP_RECOMMENDER_HOSTS: ${SERENDIP_RECOMMENDER_HOSTS:-}
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - data:/data

  database:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: serendip
      POSTGRES_DB: serendip
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in a file named .env}
    healthcheck:
      # Over TCP: during its first start the server answers on its socket before it is ready.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "serendip"]
      interval: 5s
      timeout: 5s
      retries: 20
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  data:
  database:
