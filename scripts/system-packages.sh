#!/bin/sh
# Installs whatever Debian packages the kernel, the app and their tests need and the machine lacks.
set -eu
command -v dpkg-query >/dev/null || exit 0

packages="libgl1 libexpat1 libegl1 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core
libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 xvfb xauth git ca-certificates"
"$1" -c "import ensurepip" 2>/dev/null || packages="$packages python3-venv"

# A newer Debian may have a package under another name that provides the old one.
have=$(dpkg-query -W -f '${db:Status-Abbrev} ${Package} ${Provides} \n' | grep '^ii' | tr ',' ' ')
missing=""
for package in $packages; do
    case "$have" in *" $package "*) ;; *) missing="$missing $package" ;; esac
done
[ -n "$missing" ] || exit 0

echo "Installing system packages:$missing"
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
