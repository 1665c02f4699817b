# shellcheck shell=bash
# Fetches from the machine's Debian mirror, with package lists of its own that leave the machine's alone.

# use_debian_source FOLDER deb|deb-src SUITE
use_debian_source() {
  local mirror
  private_apt_folder=$1
  # shellcheck disable=SC2016 # The format is apt's.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sort -u | sed -n 1p)
  mkdir -p "$1/lists/partial"
  echo "$2 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $3 main" >"$1/sources.list"
  private_apt update
}

private_apt() {
  apt-get -qq -o "Dir::Etc::sourcelist=$private_apt_folder/sources.list" -o Dir::Etc::sourceparts=- \
    -o "Dir::State::lists=$private_apt_folder/lists" -o "Dir::Cache=$private_apt_folder" -o APT::Sandbox::User=root "$@"
}
