# Two images. `--target site` runs every role but the worker; the default, `worker`, runs them all.
# docs/kubernetes.md says what a worker's container must be allowed.

# Debian 12 or later, or a system with its package names.
ARG BASE=debian:trixie-slim

FROM ${BASE} AS common
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin botfray \
    && install -d -o botfray -g botfray -m 700 /data
ENV PATH=/opt/botfray/venv/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin \
    LANG=C.UTF-8 \
    PYTHONUNBUFFERED=1 \
    BOTFRAY_DATA=/data
WORKDIR /data
# tini reaps the processes that a killed sandbox leaves behind.
ENTRYPOINT ["tini", "--", "botfray-server"]
CMD ["--help"]

FROM common AS build
ARG DEBIAN_FRONTEND=noninteractive
# The compiler is for the rules, which the install compiles.
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev python3-dev python3-venv \
    && python3 -m venv /opt/botfray/venv
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
# Only the larger lock pins the extras.
RUN pip install --no-cache-dir -c requirements-dev.txt ".[postgres,s3]"

FROM common AS site
COPY --from=build /opt/botfray /opt/botfray
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8000 50051

FROM common AS worker
ARG DEBIAN_FRONTEND=noninteractive
# Leave some out for a smaller image. Rust links with g++, and Debian 12's Rust and Go are too old
# for the projects that today's tools write.
ARG LANGUAGES="cargo default-jdk-headless g++ golang-go nodejs"
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libseccomp2 ${LANGUAGES} \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/botfray /opt/botfray
USER 10001:10001
EXPOSE 8000 50051
