#!/bin/sh
# Rebuilds the fill-trace detector's built-in model, and prints its held-out figures.
#
#   tools/fills/rebuild.sh DATA WORK
#
# DATA holds photos/manifest.csv. WORK gets about 1 GB of training images. Needs Python
# with numpy, OpenCV, Pillow and scikit-image, and Debian's lomiri-wallpapers-16.04,
# mate-backgrounds and plasma-workspace-wallpapers, installed or unpacked under $SHARE.
set -eu
[ $# -eq 2 ] || { echo "usage: $0 DATA WORK" >&2; exit 2; }
root=$(cd "$(dirname "$0")/../.." && pwd)
share=${SHARE:-/usr/share}
mkdir -p "$2"
work=$(cd "$2" && pwd)

set -- "$1/photos/manifest.csv" "$work" "$share"/backgrounds/*_by_*.jpg "$share"/backgrounds/mate/nature/*.jpg
for photo in "$share"/wallpapers/*/contents/images/2560x1600.jpg; do
	[ -L "$photo" ] || set -- "$@" "$photo"
done
python3 "$root/tools/fills/make.py" "$@"
go -C "$root" run ./cmd/pentimento train "$work/manifest.csv" --level region --steps 15000 \
	--out internal/detect/filltrace/builtin.model
