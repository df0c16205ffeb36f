"""Saves an image as a HEIC of tiles, as phones do: tiles.py LIBHEIF IN OUT SIDE [DEGREES].

LIBHEIF is the shared library, of version 1.19 or later. DEGREES is how far a viewer
is to turn the picture anticlockwise. Needs Pillow.
"""

import ctypes as c
import sys

from PIL import Image

HEVC, RGB, INTERLEAVED = 1, 1, 10


class Error(c.Structure):
    _fields_ = (("code", c.c_int), ("subcode", c.c_int), ("message", c.c_char_p))


def call(name: str, *arguments: object) -> None:
    function = getattr(heif, "heif_" + name)
    function.restype = Error
    if (error := function(*arguments)).code:
        sys.exit(error.message.decode())


heif, picture, side = c.CDLL(sys.argv[1]), Image.open(sys.argv[2]).convert("RGB"), int(sys.argv[4])
heif.heif_context_alloc.restype = heif.heif_image_get_plane.restype = heif.heif_encoding_options_alloc.restype = c.c_void_p
context, options = c.c_void_p(heif.heif_context_alloc()), c.c_void_p(heif.heif_encoding_options_alloc())
encoder, grid, tile, stride = c.c_void_p(), c.c_void_p(), c.c_void_p(), c.c_int()
call("context_get_encoder_for_format", context, HEVC, c.byref(encoder))
call("encoder_set_lossy_quality", encoder, 70)
call("encoder_set_parameter_string", encoder, b"preset", b"ultrafast")
across, down = -(-picture.width // side), -(-picture.height // side)
call("context_add_grid_image", context, picture.width, picture.height, across, down, options, c.byref(grid))
for i in range(across * down):
    x, y = i % across, i // across
    call("image_create", side, side, RGB, INTERLEAVED, c.byref(tile))
    call("image_add_plane", tile, INTERLEAVED, side, side, 8)
    start = heif.heif_image_get_plane(tile, INTERLEAVED, c.byref(stride))
    pixels = picture.crop((x * side, y * side, (x + 1) * side, (y + 1) * side)).tobytes()
    for row in range(side):
        c.memmove(start + row * stride.value, pixels[3 * side * row :], 3 * side)
    call("context_add_image_tile", context, grid, x, y, tile, encoder)
if len(sys.argv) > 5:
    turn = bytes([int(sys.argv[5]) // 90])
    item, name = heif.heif_image_handle_get_item_id(grid), int.from_bytes(b"irot")
    call("item_add_raw_property", context, item, name, None, turn, c.c_size_t(1), 1, None)
call("context_set_primary_image", context, grid)
call("context_write_to_file", context, sys.argv[3].encode())
