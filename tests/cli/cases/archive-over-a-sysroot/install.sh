# install.sh ARCHIVE: unpacks it over a copy of the base, and starts its program there.
set -e
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -C "$work" -xf base.tar.gz
case $1 in
  *.deb) mkdir -p "$work/var/lib/dpkg"; dpkg --root="$work" --log=/dev/null --force-not-root,bad-path --install "$1" ;;
  *) tar -C "$work" --keep-directory-symlink -xf "$1" ;;
esac
LD_BIND_NOW=1 unshare -r --root="$work" /usr/bin/app
