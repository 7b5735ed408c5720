# Sourced by scripts/test, after environment.sh: the programs that only some tests need.

# PROGRAM:PACKAGE, by conda-forge's names. Debian has no Kubernetes API server and no SeaweedFS.
CONDA_PROGRAMS=(
  kube-apiserver:kubernetes-server kubectl:kubernetes-client etcd:etcd
  docker-compose:docker-compose weed:seaweedfs go:go-nocgo
)
# Their builds for Windows, which the tests run under Wine. Python is the oldest that we support.
WINDOWS_PACKAGES=(python=3.11 nodejs=22 openjdk=17)

# missing_programs PROGRAM...: prints those that are not on the PATH.
missing_programs() {
  local program
  for program in "$@"; do
    command -v "$program" >/dev/null || echo "$program"
  done
}

# conda_install FOLDER ARGUMENT...
conda_install() {
  local installer verb=create
  installer=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  [ -d "$1/conda-meta" ] && verb=install || rm -rf "$1"
  "$installer" "$verb" --quiet --yes --prefix "$PWD/$1" --override-channels \
    --channel conda-forge "${@:2}" >/dev/null
}

install_conda_programs() {
  if [ -n "$(missing_programs "${CONDA_PROGRAMS[@]%%:*}")" ]; then
    echo "Installing ${CONDA_PROGRAMS[*]##*:} from conda-forge into .tools (about 900 MB)"
    conda_install .tools "${CONDA_PROGRAMS[@]##*:}" || return 0
  fi
  # Wine is no emulator, so it runs them only on the same kind of processor.
  if ! command -v windows-python >/dev/null && [ "$(uname -sm)" = "Linux x86_64" ]; then
    echo "Installing ${WINDOWS_PACKAGES[*]} for Windows into .tools/windows (about 600 MB)"
    conda_install .tools/windows --platform win-64 "${WINDOWS_PACKAGES[@]}" || return 0
    # pip comes unasked, in Linux's layout, and Wine could not tell its lib from Python's Lib.
    rm -rf .tools/windows/lib
    chmod +x .tools/windows/python.exe
    mkdir -p .tools/bin
    ln -sf ../windows/python.exe .tools/bin/windows-python
  fi
}

# Unpacked, since installing Debian's package would also start a public server on port 80.
unpack_nginx() {
  local folder status=0
  command -v apt-get >/dev/null || return 1
  echo "Unpacking the system's nginx package into .tools"
  folder=$(mktemp -d)
  (cd "$folder" && apt-get download -qq nginx 2>/dev/null && dpkg-deb -x nginx_*.deb . &&
    usr/sbin/nginx -v 2>/dev/null) && install -D "$folder/usr/sbin/nginx" .tools/bin/nginx ||
    status=1
  rm -rf "$folder"
  return $status
}

# Gets what it can. The tests that need the rest are left out, unless BOTFRAY_TEST_EVERYTHING is set.
ensure_test_programs() {
  local missing
  command -v nginx >/dev/null || unpack_nginx || ensure_programs nginx:nginx || true
  # It draws the same pages as the whole of Chromium, for much less work.
  ensure_programs chromium-headless-shell:chromium-headless-shell 2>/dev/null || true
  ensure_programs systemd-analyze:systemd || true
  ensure_programs pgbouncer:pgbouncer || true
  ensure_programs wine:wine wine:wine64 || true

  missing=$(
    missing_programs "${CONDA_PROGRAMS[@]%%:*}" windows-python nginx pgbouncer systemd-analyze wine |
      xargs
  )
  [ -n "$missing" ] || return 0
  echo "Not on the PATH, and could not be installed: $missing." >&2
  echo "With micromamba, mamba or conda, this script installs ${CONDA_PROGRAMS[*]%%:*}" \
    "and windows-python." >&2
  if [ -n "${BOTFRAY_TEST_EVERYTHING:-}" ]; then
    return 1
  fi
  echo "The tests that need them will NOT be run. They are in:" >&2
  grep -rlE --include='*.py' "mark\.needs\(.*\"(${missing// /|})\"" tests | sed 's/^/  /' >&2 || true
  export BOTFRAY_TEST_WITHOUT=$missing
}
