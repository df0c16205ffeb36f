#!/bin/sh
# Saves colour.png in many ways with other people's encoders. It is a 45 x 35 px
# reduction of scikit-image's "chelsea" by Stefan van der Walt (CC0).
# Needs ImageMagick, jpegtran, libwebp, libavif and libheif, and in LIBHEIF what tiles.py needs.
#
# exact/NAME-* must decode to the pixels of NAME.png, and near/NAME-* nearly so.
set -eu
cd "$(dirname "$0")"
rm -rf exact near
mkdir exact near
convert colour.png -colorspace Gray -strip grey.png
convert colour.png -colors 64 -strip PNG24:few.png
convert colour.png -resize 131x36! -strip PNG24:wide.png
convert grey.png -threshold 45% -strip bilevel.png
convert colour.png \( +clone -fill white -colorize 100 -fill black -draw 'rectangle 0,0 15,40' \) \
	-alpha off -compose CopyOpacity -composite -strip PNG32:exact/cut-alpha.png
convert exact/cut-alpha.png -background white -flatten -strip PNG24:cut.png

convert colour.png -strip PNG48:exact/colour-16bit.png
convert colour.png -strip -interlace PNG exact/colour-interlaced.png
convert colour.png -strip -depth 16 -evaluate RightShift 4 PNG48:exact/colour-12in16.png
convert colour.png -compress LZW exact/colour-lzw.tif
convert colour.png -compress Zip -depth 16 -define tiff:endian=msb exact/colour-16bit.tif
convert colour.png -define tiff:tile-geometry=16x16 -compress Zip exact/colour-tiled.tif
convert colour.png -interlace Plane -compress Zip -define tiff:rows-per-strip=8 exact/colour-planar.tif
convert colour.png -rotate -90 -orient RightTop -compress Zip exact/colour-turned.tif
convert colour.png grey.png few.png -compress Zip -define tiff:rows-per-strip=8 exact/colour-3frames.tif
convert colour.png exact/colour-plain.bmp
convert colour.png exact/colour-binary.ppm
convert colour.png exact/colour-any.pam
cwebp -quiet -lossless colour.png -o exact/colour-lossless.webp
img2webp -lossless colour.png few.png -o exact/colour-2frames.webp
avifenc --lossless colour.png exact/colour-lossless.avif
convert grey.png -strip PNG24:exact/grey-as-colour.png
convert grey.png -depth 16 -evaluate RightShift 4 -compress Zip exact/grey-12in16.tif
convert grey.png -depth 12 exact/grey-12bit.pgm
convert grey.png -compress None exact/grey-text.pgm
convert grey.png -define quantum:polarity=min-is-white -negate -compress Zip exact/grey-white-is-zero.tif
convert few.png -strip PNG8:exact/few-palette.png
convert few.png -type Palette -compress Zip exact/few-palette.tif
convert few.png -type Palette -compress None BMP3:exact/few-palette.bmp
convert few.png bilevel.png exact/few-2frames.gif
convert bilevel.png exact/bilevel-binary.pbm
convert bilevel.png -compress None exact/bilevel-text.pbm
convert bilevel.png -compress Group4 exact/bilevel-fax.tif
convert exact/cut-alpha.png -compress Zip exact/cut-alpha.tif
cwebp -quiet -lossless exact/cut-alpha.png -o exact/cut-alpha.webp
avifenc --lossless exact/cut-alpha.png exact/cut-alpha.avif

for sampling in 1x1 2x1 1x2 2x2 4x1; do
	convert colour.png -quality 95 -sampling-factor $sampling near/colour-$sampling.jpg
done
convert colour.png -quality 95 -sampling-factor 2x2 -interlace JPEG near/colour-progressive.jpg
jpegtran -restart 2B near/colour-2x2.jpg >near/colour-2x2-restarts.jpg
jpegtran -restart 2B -progressive near/colour-progressive.jpg >near/colour-progressive-restarts.jpg
convert colour.png -colorspace CMYK -quality 95 near/colour-cmyk.jpg
convert grey.png -quality 95 near/grey-plain.jpg
convert colour.png -compress JPEG -quality 95 near/colour-jpeg.tif
convert colour.png -colorspace CMYK -compress Zip near/colour-cmyk.tif
cwebp -quiet -q 98 colour.png -o near/colour-lossy.webp
cwebp -quiet -q 98 exact/cut-alpha.png -o near/cut-lossy.webp
avifenc --min 0 --max 6 --depth 10 --range limited colour.png near/colour-10bit.avif
convert colour.png -flip -rotate 90 -strip turned.png
avifenc --min 0 --max 6 --irot 1 --imir 0 turned.png near/colour-turned.avif
rm turned.png
heif-enc -q 70 wide.png -o near/wide-plain.heic
heif-enc -q 70 --matrix_coefficients=1 --full_range_flag=0 wide.png -o near/wide-video.heic
convert wide.png PNG48:deep.png
heif-enc -q 70 deep.png -o near/wide-10bit.heic
rm deep.png
convert colour.png -resize 171x140! -strip PNG24:large.png
convert large.png -rotate 90 turned.png
python3 tiles.py "$LIBHEIF" large.png near/large-tiled.heic 128
python3 tiles.py "$LIBHEIF" turned.png near/large-tiled-turned.heic 128 90
rm turned.png
heif-enc -q 20 colour.png -o narrow.heic
