#!/bin/sh
# Rebuilds internal/detect/patchfill/model.bin. Run it from the repository's root:
#
#     tools/patchfill/rebuild.sh DATA/photos/manifest.csv [PHOTO...]
#
# docs/patch-fill.md names the photos and the versions that give the built-in weights.
set -eu
manifest=${1:?usage: rebuild.sh MANIFEST [PHOTO...]}
fills=$(mktemp -d)
trap 'rm -rf "$fills"' EXIT
python3 tools/patchfill/inpaint.py "$manifest" "$fills"
go run ./tools/patchfill -fills "$fills/manifest.csv" "$@"
