# shellcheck shell=bash
# What the scripts share: each function installs one thing if it is missing, and says so.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rules_elfcheck
mkdir -p "$cache"

step() { printf '\n== %s\n' "$*"; }

die() {
  echo "$0: $*" >&2
  exit 2
}

need_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. Install your system's equivalents of: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing Debian packages, system-wide: ${missing[*]}"
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_micromamba() {
  command -v micromamba >/dev/null || die "this needs micromamba on PATH, to install $1 from conda-forge"
}

# need_conda NAME PACKAGE...: makes the environment $cache/NAME.
need_conda() {
  local folder=$cache/$1
  [[ $(cat "$folder/.packages" 2>/dev/null) == "${*:2}" ]] && return
  need_micromamba "${*:2}"
  echo "Installing from conda-forge, in $folder: ${*:2}"
  rm -rf "$folder"
  micromamba create -q -y -p "$folder" -c conda-forge "${@:2}"
  echo "${*:2}" >"$folder/.packages"
}

# An older Go fetches the release that go.mod asks for, and Bazel must find that one on PATH.
need_go() {
  if ! command -v go >/dev/null; then
    need_conda go go-nocgo
    PATH=$cache/go/bin:$PATH
  fi
  PATH=$(GOTOOLCHAIN=auto go -C "$root" env GOROOT)/bin:$PATH
}

need_node() {
  local major
  major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null) || major=0
  ((major >= 26)) && return
  need_conda node nodejs=26
  PATH=$cache/node/bin:$PATH
}

# Tells whether a Bazel can fetch the modules from its registry, and a Go SDK.
reaches_registry() (
  mkdir -p "$cache/probe" && cd "$cache/probe" || exit
  echo 'bazel_dep(name = "rules_go", version = "0.66.0")' >MODULE.bazel
  trap '"$1" shutdown' EXIT
  timeout 300 "$1" build --nobuild @rules_go//go
) >/dev/null 2>&1

# Puts a working `bazel` first on PATH: the user's own if it can, or else one that needs no registry.
need_bazel() {
  local own offline=$cache/bazel-7/bin
  need_go
  # Gazelle's repository rules would otherwise compile their tools again for each workspace.
  export GO_REPOSITORY_USE_HOST_CACHE=1
  own=$(command -v bazel bazelisk | head -1) || true
  [[ $own == "$offline/bazel" ]] && return
  USE_BAZEL_VERSION=${USE_BAZEL_VERSION:-$(cat "$root/.bazelversion")}
  export USE_BAZEL_VERSION
  if [[ $own ]] && reaches_registry "$own"; then
    echo "Using $own and the central registry"
    if [[ $own != */bazel ]]; then
      mkdir -p "$cache/own-bazel" && ln -sf "$own" "$cache/own-bazel/bazel"
      PATH=$cache/own-bazel:$PATH
    fi
    return
  fi
  [[ -x $offline/bazel ]] || {
    need_micromamba Bazel
    need_packages debian-archive-keyring
    [[ $(apt-get indextargets) ]] || apt-get -qq update
  }
  PATH=$("$root/tools/offline-bazel"):$PATH
  echo "Using the Bazel in $offline, which needs no registry"
}

# copy_example NAME FOLDER: replaces the folder's content with an example that uses this checkout.
copy_example() {
  mkdir -p "$2" && find "$2" -mindepth 1 -delete
  tar -C "$root/examples/$1" --exclude='bazel-*' -c . | tar -C "$2" -x
  sed -i "s|path = \"../..\"|path = \"$root\"|" "$2/MODULE.bazel"
  # The sandbox would hide a checkout that lies under /tmp.
  echo "build '--disk_cache=$cache/disk-cache' --sandbox_add_mount_pair=/tmp" >>"$2/.bazelrc"
  echo "build --noshow_progress --ui_event_filters=-info --show_result=0" >>"$2/.bazelrc"
  # Go's standard library is otherwise compiled again for each C++ toolchain and output folder.
  if grep -q '"rules_go"' "$2/MODULE.bazel"; then
    echo "build --@rules_go//go/config:pure --experimental_output_paths=strip" >>"$2/.bazelrc"
  fi
}

# Shows a command as the user would type it, and runs it.
show() {
  echo "\$ $*"
  "$@"
}

# Runs a command that the story needs to fail.
show_failing() {
  if show "$@"; then die "that should have failed"; fi
}

# Takes two outputs that each have a line "RESULT ... TIME seconds", and wants the same result of both.
compare_timings() {
  awk '/seconds$/ { time[++n] = $(NF - 1); result[n] = $1 }
    END { if (result[1] != result[2]) exit 1; printf "\nThe same result, %.0f times as fast.\n", time[1] / time[2] }' "$@"
}
