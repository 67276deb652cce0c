#!/usr/bin/env bash
# Installs what is missing to run Tailrace ("run"), or also to test it ("dev").
set -euo pipefail
cd "$(dirname "$0")/.."
purpose=$1
python=${PYTHON:-python3}

has() { command -v "$1" >/dev/null; }
has_library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep "$1" >/dev/null; }

has_chromium() { has chromium || has chromium-browser || has google-chrome; }
has_headers() {
  "$1" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null
}
# Prints those of these packages that apt has.
offered() {
  for package; do
    if LC_ALL=C apt-cache policy "$package" | grep 'Candidate: [^(]' >/dev/null; then echo "$package"; fi
  done
}

packages=()
browsers=() # not every release has these
"$python" -c 'import ensurepip' 2>/dev/null || packages+=(python3 python3-venv)
has redis-server || has valkey-server || packages+=(redis-server)
has_library libEGL.so.1 || packages+=(libegl1 libegl-mesa0 libgl1-mesa-dri)
has_library libGL.so.1 || packages+=(libgl1)
# moderngl has no wheel for arm64, and is compiled there.
if [ "$(uname -m)" != x86_64 ]; then
  has g++ || packages+=(g++)
  has_headers "${PYTHON:-/usr/bin/python3}" || packages+=(python3-dev)
fi
# Text falls back to the system's fonts. These have Thai, Japanese and emoji, among much else.
has_font() { has fc-list && [ -n "$(fc-list "$1")" ]; }
has fc-list || packages+=(fontconfig)
has_font "Noto Sans Thai" || packages+=(fonts-noto-core)
has_font "Noto Sans CJK JP" || packages+=(fonts-noto-cjk)
has_font "Noto Color Emoji" || packages+=(fonts-noto-color-emoji)
if [ "$purpose" = dev ]; then
  has git || packages+=(git)
  PATH=$PATH:/sbin:/usr/sbin has ip || packages+=(iproute2)
  has tmxrasterizer || packages+=(tiled)
  has npm || packages+=(nodejs npm)
  has_chromium || browsers+=(chromium)
  # The tests prefer this build of it, which opens a page in a third of the time.
  has chromium-headless-shell || browsers+=(chromium-headless-shell)
  has firefox-esr || browsers+=(firefox-esr)
  has WebKitWebDriver || browsers+=(webkit2gtk-driver)
  has Xvfb || browsers+=(xvfb)
  # WebKit decodes H.264 with these, and Firefox with the FFmpeg that the first brings.
  for plugins in gstreamer1.0-libav gstreamer1.0-plugins-bad; do
    dpkg-query --show --showformat '${Status}' "$plugins" 2>/dev/null | grep 'ok installed' >/dev/null ||
      browsers+=("$plugins")
  done
fi
if has apt-get; then
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  # Until apt has fetched its lists, it offers nothing.
  if [ -n "${packages[*]}$(offered "${browsers[@]}")" ] ||
    { [ -n "${browsers[*]}" ] && [ -z "$(apt-get indextargets)" ]; }; then
    $sudo apt-get update -qq
    mapfile -t -O ${#packages[@]} packages < <(offered "${browsers[@]}")
  fi
  if [ ${#packages[@]} -gt 0 ]; then
    echo "Installing ${packages[*]}" >&2
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
  fi
elif [ ${#packages[@]} -gt 0 ]; then
  echo "Install your system's equivalents of these, and try again: ${packages[*]}" >&2
  exit 1
fi

is_new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
remake_venv_with() {
  local uv
  uv=$(mktemp) && cp .venv/bin/uv "$uv" && chmod +x "$uv"
  "$uv" venv --quiet --clear --seed --python "$1" .venv
  mv "$uv" .venv/bin/uv
}

if [ ! -x .venv/bin/uv ]; then
  "$python" -m venv .venv
  .venv/bin/python -m pip install --quiet uv
  # The system's own is profile-optimised, which one from pyenv by default is not.
  if [ -z "${PYTHON:-}" ] && is_new_enough /usr/bin/python3; then
    remake_venv_with /usr/bin/python3
  fi
fi
# Some distributions' own Python is too old. uv finds or fetches one that is not.
is_new_enough .venv/bin/python || remake_venv_with 3.12

# Runs a command unless it has already succeeded with these files as they are.
once() {
  local stamp=.venv/.done-$1 sum
  # shellcheck disable=SC2086
  sum=$(cat $2 | cksum)
  shift 2
  [ "$(cat "$stamp" 2>/dev/null)" = "$sum" ] || { "$@" && echo "$sum" >"$stamp"; }
}

lock=$([ "$purpose" = dev ] && echo requirements-dev.lock || echo requirements.lock)
once "$purpose" "$lock pyproject.toml" \
  .venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python -r "$lock" -e .
# Where PYTHONDONTWRITEBYTECODE is set, every process would otherwise compile all of this again.
.venv/bin/python -m compileall -q cli client editor engine examples gateway render_worker runtime scene sim_server

if [ "$purpose" = dev ]; then
  for manifest in $(git ls-files '*package.json'); do
    folder=$(dirname "$manifest")
    [ "$folder/node_modules" -nt "$manifest" ] ||
      (cd "$folder" && npm install --silent --no-audit --no-fund --no-package-lock && touch node_modules)
  done
  # Ubuntu has Chromium only as a snap, so there the tests use Playwright's own build.
  if ! has_chromium; then
    # shellcheck disable=SC2046
    once chromium "$lock" .venv/bin/playwright install --only-shell $(has apt-get && echo --with-deps) chromium ||
      echo "Chromium could not be installed, so the browser tests will fail." >&2
  fi
  # Debian lacks these, or has them too old. A test that needs one skips without it.
  for tool in grpcurl kustomize docker-compose nginx valkey-server prometheus; do
    if [ ! -x ".venv/bin/$tool" ] && has micromamba; then
      micromamba create --quiet --yes --prefix "$PWD/.venv/$tool" --channel conda-forge "$tool"
      folder=$([ -x ".venv/$tool/sbin/$tool" ] && echo sbin || echo bin)
      ln -sf "../$tool/$folder/$tool" ".venv/bin/$tool"
    fi
  done
fi
