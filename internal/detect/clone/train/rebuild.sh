#!/usr/bin/env bash
# Rebuilds the clone detector's model, and prints how it does on scenes left out of training.
#
#     internal/detect/clone/train/rebuild.sh DATA/photos/manifest.csv [FLAG...]
#
# It also reads photos from Debian's lomiri-wallpapers-16.04, mate-backgrounds and opencv-doc,
# and screenshots and plots from wireshark-doc and python-statsmodels-doc, under SHARE (/usr/share by default).
set -euo pipefail
here=$(dirname "$0")
share=${SHARE:-/usr/share}
opencv=$share/doc/opencv-doc/examples

# CASIA's Au_art_0060 is labelled authentic, but a patch of its sand stands twice, grain for grain.
go run "./$here" -out "$here/../model.gob" -retouched casia1:art0060 \
	-screens "$share/doc/wireshark/ws?g_html_chunked/images/*.png" -screens "$share/doc/python-statsmodels-doc/html/plots/*hires.png" "${@:2}" "$1" \
	"$share"/backgrounds/*_by_*.jpg "$share"/backgrounds/mate/nature/*.jpg \
	"$opencv"/data/{aero1,aloeL,blox,board,building,butterfly,fruits,home,left,left01,leuvenA,messi5,pca_test1,stuff}.jpg \
	"$opencv"/text/scenetext0?.jpg "$opencv"/text/scenetext_segmented_word0?.jpg
