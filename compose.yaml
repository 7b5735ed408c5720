# Each role in a container of its own, with PostgreSQL, Redis and S3 storage, on loopback.
# It needs a .env file of secrets: see docs/kubernetes.md.
name: botfray

x-role: &role
  build: {context: ., target: site}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: [/data, /tmp]
  # So any setting can go in .env, apart from those that are fixed below.
  env_file: .env
  environment:
    BOTFRAY_PRODUCTION: "true"
    BOTFRAY_PUBLIC_URL: ${BOTFRAY_PUBLIC_URL:-http://localhost:8000}
    BOTFRAY_GATEWAY_URL: ${BOTFRAY_GATEWAY_URL:-grpc://localhost:50051}
    # A proxy on the host arrives from one of Docker's own networks.
    BOTFRAY_TRUSTED_PROXIES: ${BOTFRAY_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}
    BOTFRAY_SECRET_KEY: ${BOTFRAY_SECRET_KEY:?put it in .env}
    # Less than the worker's stop_grace_period, with time left to hand matches back.
    BOTFRAY_STOP_GRACE_SECONDS: "30"
    # Beside the worker's slots. Its memory limit allows for two.
    BOTFRAY_HUMAN_MATCHES: ${BOTFRAY_HUMAN_MATCHES:-2}
    DATABASE_URL: postgres://botfray:${POSTGRES_PASSWORD:?put it in .env}@postgres:5432/botfray
    REDIS_URL: redis://redis:6379/0
    BOTFRAY_S3_BUCKET: botfray
    BOTFRAY_S3_ENDPOINT: http://storage:8333
    AWS_DEFAULT_REGION: us-east-1
    AWS_ACCESS_KEY_ID: botfray
    AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?put it in .env}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-patience: &patience
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  migrate:
    <<: *role
    command: [manage, prepare]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      storage: {condition: service_healthy}

  web:
    <<: *role
    command: [web, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]

  worker:
    <<: *role
    build: {context: ., target: worker}
    command: [worker, --slots, "2"]
    # Docker's usual profiles, and its read-only /proc/sys, each stop bubblewrap.
    # An Ubuntu 24.04 host also needs: sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    # Two matches of four bots and two people's of three, each bot with the 1,024 MB that an
    # organiser may allow, and the worker itself.
    mem_limit: 16g
    stop_grace_period: 60s
    healthcheck:
      <<: *patience
      test: [CMD, botfray-server, alive, worker]

  beat:
    <<: *role
    command: [beat]
    healthcheck:
      <<: *patience
      test: [CMD, botfray-server, alive, beat]

  gateway:
    <<: *role
    command: [gateway, --host, 0.0.0.0, --port, "50051", --relay-host, gateway, --relay-port, "50052"]
    ports: ["127.0.0.1:50051:50051"]
    healthcheck:
      <<: *patience
      test: [CMD, botfray-server, alive, gateway]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: botfray
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, botfray]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7.4
    restart: unless-stopped
    # Nothing is saved: the database owns every match.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  storage:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    entrypoint: [weed]
    # The master, volume and filer ask for no password, so they stay on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: botfray
      AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?put it in .env}
    volumes: ["files:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

volumes:
  database:
  files:
