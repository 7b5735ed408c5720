# Sourced by scripts/up and scripts/test, from the root of the checkout.

find_python() {
  local candidate
  for candidate in python3 python3.13 python3.12 python3.11; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      system_build_of "$candidate" || command -v "$candidate"
      return
    fi
  done
  return 1
}

# system_build_of PYTHON: prints Linux's own Python, if it is of that version and is complete.
# Distributions optimise theirs, and one that was built from source, as by pyenv, is much slower.
system_build_of() {
  [ "$(uname)" = Linux ] && /usr/bin/python3 -I -c '
import ensurepip, os, sys, sysconfig
assert sys.implementation.cache_tag == sys.argv[1]
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")
print(sys.executable)
' "$("$1" -c 'import sys; print(sys.implementation.cache_tag)')" 2>/dev/null
}

# make_environment LOCK: .venv with that lock and this checkout in it. Quick when nothing changed.
make_environment() {
  local lock=$1 stamp=".venv/$1.installed" wanted python
  # The rules are part of it, since installing compiles them.
  wanted="$PWD ${BOTFRAY_COMPILED-} $(command -v cc || true) $(
    find engine/botfray/rules engine/botfray/games -name '*.py' | LC_ALL=C sort |
      xargs cat "$lock" pyproject.toml setup.py engine/botfray/compil{ed,ing}.py | cksum
  )"
  # Installing a site's client here would have replaced the server.
  if [ -x .venv/bin/botfray-server ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
    return
  fi
  echo "Installing the Python packages of $lock into .venv, and compiling the rules"
  python=$(find_python) || python=
  if command -v uv >/dev/null; then
    [ -x .venv/bin/python ] || uv venv --quiet --python "${python:->=3.11}" .venv
    # With pip, or `pip install` in the activated environment would go to some other Python.
    uv pip install --quiet --compile-bytecode --python .venv/bin/python pip -r "$lock" \
      --reinstall-package botfray -e .
  elif [ -z "$python" ]; then
    echo "Botfray needs Python 3.11 or later, or uv. Install one and run this again." >&2
    exit 1
  else
    if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
      "$python" -c 'import ensurepip' 2>/dev/null || install_packages python3-venv || true
      "$python" -m venv .venv
    fi
    .venv/bin/python -m pip install --quiet -r "$lock" -e .
  fi
  # A sandboxed bot cannot write bytecode, and starts several times slower without it.
  .venv/bin/python -m compileall -q engine/botfray >/dev/null || true
  .venv/bin/botfray --version
  echo "$wanted" >"$stamp"
}

# install_packages NAME...: by their Debian names. Fails where we may not install.
install_packages() {
  local as_root=() names=("$@")
  if [ "$(id -u)" != 0 ]; then
    sudo -n true 2>/dev/null || return 1
    as_root=(sudo -n)
  fi
  echo "Installing $* with the system's package manager"
  if command -v apt-get >/dev/null; then
    "${as_root[@]}" apt-get update -qq >/dev/null || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "$@" >/dev/null
    return
  fi
  names=("${names[@]/redis-server/redis}")
  if command -v dnf >/dev/null; then
    names=("${names[@]/g++/gcc-c++}")
    names=("${names[@]/default-jdk-headless/java-devel}")
    "${as_root[@]}" dnf install -y -q "${names[@]/postgresql/postgresql-server}"
  elif command -v pacman >/dev/null; then
    names=("${names[@]/g++/gcc}")
    names=("${names[@]/default-jdk-headless/jdk-openjdk}")
    "${as_root[@]}" pacman -S --noconfirm --needed "${names[@]}"
  elif command -v apk >/dev/null; then
    "${as_root[@]}" apk add --quiet "${names[@]/default-jdk-headless/openjdk21-jdk}"
  else
    return 1
  fi
}

# ensure_programs PROGRAM:PACKAGE...: installs the packages whose program is missing.
ensure_programs() {
  local pair missing=()
  for pair in "$@"; do
    command -v "${pair%%:*}" >/dev/null || missing+=("${pair##*:}")
  done
  [ ${#missing[@]} = 0 ] && return
  install_packages "${missing[@]}" && return
  echo "Could not install ${missing[*]}. Ask an administrator to install that." >&2
  return 1
}
