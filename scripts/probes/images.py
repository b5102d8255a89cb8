"""Decoding, cropping, resizing, colours and boxes."""

from base64 import b64decode

import numpy as np

from probes.probe import Probe, Unsized, each


def picture(height, width, channels=3, dtype="uint8"):
    pixels = np.random.RandomState(height * 31 + width).randint(0, 256, (height, width, channels))
    return (pixels / 255.0 if dtype.startswith("float") else pixels).astype(dtype)


BYTES, FLOATS, GREY = picture(7, 5), picture(7, 5, dtype="float32"), picture(7, 5, 1)
PICTURES = [BYTES, FLOATS, Unsized(BYTES), np.stack([FLOATS, FLOATS[::-1]])]
COLOURS = [
    *PICTURES,
    FLOATS * 300 - 20,
    np.zeros_like(FLOATS),
    FLOATS.astype("float16"),
    FLOATS.astype("float64"),
]
SIZED = [picture(*size, 1) for size in ((12, 10), (10, 20), (15, 5), (1, 1), (30, 40), (100, 50))]
SIZES = [(7, 5), (3, 3), (14, 10), (4, 9), (1, 1), (21, 11)]
TYPES = ["uint8", "int8", "uint16", "int16", "int32", "int64", "float16", "float32", "float64"]
# The first two overlap by exactly a half, and the last three are flipped, empty and the same again.
BOXES = np.array(
    [[0, 0, 1, 1], [0, 0, 1, 0.5], [0, 1, 1, 2], [0, 0.75, 1, 1], [1, 3, 0, 2.5], [5, 5, 5, 5], [0, 0, 1, 1]],
    "float32",
)
SCORES = [
    np.array(row, "float32")
    for row in ([0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3], [0.1, 0.5, 0.25, 0.75, 0.0, 0.6, 0.2], [0.5] * 7)
]
OVERLAPS = np.array([[1, 0.5, 0], [0.5, 1, 0.25], [0, 0.25, 1]], "float32")
THRESHOLDS = [0.0, 0.25, 0.5, 1.0]
WINDOWS = np.array([[0, 0, 1, 1], [0.25, 0.1, 0.7, 0.9], [1, 1, 0, 0], [-0.5, -0.2, 1.5, 1.1]], "float32")
LARGE = picture(40, 36)
FILES = [
    # 24-bit BMP
    b64decode(
        "Qk1OAAAAAAAAADYAAAAoAAAAAwAAAAIAAAABABgAAAAAABgAAADEDgAAxA4AAAAAAAAAAAAAAMjIAMgAAAAAAAAAyMgA"
        "yMgAyMjIAAAA"
    ),
    # 32-bit BMP
    b64decode(
        "Qk1OAAAAAAAAADYAAAAoAAAAAwAAAAIAAAABACAAAAAAABgAAADEDgAAxA4AAAAAAAAAAAAAAMjI/wDIAP8AAAD/yMgA"
        "/8jIAP/IyMj/"
    ),
    # GIF
    b64decode(
        "R0lGODdhAwACAIcAAMjIZADIyADIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAACwAAAAAAwACAAAICQADBAAAQMCAgAA7"
    ),
    # GIF of two frames
    b64decode(
        "R0lGODdhAwACAIcAAMjIZADIyADIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAACwAAAAAAwACAAAICQADBAAAQMCAgAAsAAAAAAMAAgCHyMgAAMjIAMgAyADIAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACAkABQAI"
        "AGBAgIAAOw=="
    ),
    # PNG with a palette
    b64decode(
        "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACAgMAAADgGo6JAAAADFBMVEXIyGQAyMgAyAAAAAAv894zAAAADElEQVR4nGMI"
        "YNABAAEgAH0kzjOiAAAAAElFTkSuQmCC"
    ),
    # PNG with a palette and a clear colour
    b64decode(
        "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACAgMAAADgGo6JAAAADFBMVEXIyGQAyMgAyAAAAAAv894zAAAAAXRSTlMAQObY"
        "ZgAAAAxJREFUeJxjCGDQAQABIAB9JM4zogAAAABJRU5ErkJggg=="
    ),
    # 1-bit PNG
    b64decode("iVBORw0KGgoAAAANSUhEUgAAAAMAAAACAQAAAAC1D1u3AAAADElEQVR4nGNYwPQAAALIAYP6JZveAAAAAElFTkSuQmCC"),
]

PROBES = [
    Probe(
        "tf.image.central_crop(image, fraction)",
        image=[*SIZED, *map(Unsized, SIZED), PICTURES[3], Unsized(PICTURES[3])],
        fraction=[0.1, 0.2, 0.6, 0.8, 0.875, 0.9, 1.0],
    ),
    *each(
        """flip_left_right flip_up_down transpose_image rot90 rgb_to_grayscale per_image_standardization
        total_variation rgb_to_hsv hsv_to_rgb rgb_to_yuv yuv_to_rgb rgb_to_yiq yiq_to_rgb""",
        "tf.image.OP(tf.convert_to_tensor(image))",
        image=COLOURS,
    ),
    *each("sobel_edges image_gradients", "tf.image.OP(tf.constant(image))", image=PICTURES[3:]),
    Probe("tf.image.grayscale_to_rgb(tf.constant(image))", image=[GREY, GREY[None], GREY[0]]),
    Probe("tf.image.rot90(image, k)", image=PICTURES, k=[-1, 2, 5]),
    *each(
        "adjust_brightness adjust_contrast adjust_gamma adjust_hue adjust_saturation",
        "tf.image.OP(image, amount)",
        image=COLOURS,
        amount=[-0.5, 0.0, 0.3, 1.0, 2.5],
    ),
    Probe(
        "tf.image.adjust_jpeg_quality(image, quality)",
        image=[BYTES, FLOATS, GREY, LARGE],
        quality=[0, 75, 100],
    ),
    Probe(
        "tf.image.convert_image_dtype(tf.image.convert_image_dtype(values, old), new, saturate)",
        values=[np.array([[[0, 0.001, 0.25, 0.5, 0.75, 0.99]]], "float32")],
        old=TYPES,
        new=TYPES,
        saturate=[True],
    ),
    Probe(
        "tf.image.convert_image_dtype(values, new, True)", values=[np.float32([-3, -1, 1, 1.5])], new=TYPES
    ),
    Probe("tf.image.convert_image_dtype(values, new)", values=[np.float32([0, 0.5, 1])], new=TYPES[:4]),
    Probe(
        "tf.image.resize_images(image, size, method, corners)",
        image=PICTURES[:3],
        size=SIZES,
        method=[0, 1, 2, 3],
        corners=[False, True],
    ),
    Probe(
        "tf.image.resize_images(image, size, preserve_aspect_ratio=True)",
        image=[*PICTURES, SIZED[1]],
        size=SIZES,
    ),
    *each(
        "resize_bilinear resize_bicubic resize_nearest_neighbor",
        "tf.image.OP(image, size, half_pixel_centers=True)",
        image=PICTURES[3:],
        size=SIZES,
    ),
    *each(
        "resize_image_with_crop_or_pad resize_image_with_pad",
        "tf.image.OP(image, size[0], size[1])",
        image=PICTURES,
        size=SIZES,
    ),
    *each(
        "crop_to_bounding_box pad_to_bounding_box",
        "tf.image.OP(image, offset, 0, size[0], size[1])",
        image=PICTURES[1:3],
        offset=[0, 2],
        size=SIZES[:3],
    ),
    Probe(
        "tf.image.crop_and_resize(image, boxes, [0, 1, 0, 1], size, method, 0.5)",
        image=PICTURES[3:],
        boxes=[WINDOWS],
        size=SIZES,
        method=["bilinear", "nearest"],
    ),
    Probe(
        "tf.image.extract_glimpse(image, size, offsets, centered, normalized, uniform_noise=False)[:, 1:-1, 1:-1]",
        image=[np.stack([LARGE, LARGE]).astype("float32")],
        size=[(5, 4)],
        offsets=[[[0.5, 0.5], [0.3, 0.4]]],
        centered=[False, True],
        normalized=[True],
    ),
    Probe(
        "tf.extract_image_patches(image, [1, 3, 2, 1], [1, 2, 2, 1], [1, 1, 1, 1], padding)",
        image=PICTURES[3:],
        padding=["SAME", "VALID"],
    ),
    Probe(
        "tf.image.draw_bounding_boxes(image, boxes)", image=PICTURES[3:], boxes=[np.stack([WINDOWS, WINDOWS])]
    ),
    *each("psnr ssim", "tf.image.OP(tf.constant(image), tf.constant(image[::-1]), 255)", image=[LARGE]),
    *each(
        "non_max_suppression non_max_suppression_with_scores",
        "tuple(tf.nest.flatten(tf.image.OP(boxes, scores, 9, overlap, least)))",
        boxes=[BOXES],
        scores=SCORES,
        overlap=THRESHOLDS,
        least=[float("-inf"), 0.5],
    ),
    Probe(
        "tuple(tf.image.non_max_suppression_with_scores(boxes, scores, 9, overlap, 0.1, soft_nms_sigma=0.5))",
        boxes=[BOXES],
        scores=SCORES,
        overlap=THRESHOLDS,
    ),
    Probe(
        "tuple(tf.image.non_max_suppression_padded(boxes, scores, 9, overlap, least, pad))",
        boxes=[BOXES],
        scores=SCORES[:2],
        overlap=THRESHOLDS,
        least=[float("-inf"), 0.5],
        pad=[False, True],
    ),
    Probe(
        "tf.image.non_max_suppression_overlaps(overlaps, scores, 9, overlap, least)",
        overlaps=[OVERLAPS],
        scores=[row[:3] for row in SCORES],
        overlap=THRESHOLDS,
        least=[float("-inf"), 0.5],
    ),
    Probe(
        "tuple(tf.image.combined_non_max_suppression(boxes, scores, 5, 8, overlap, least))",
        boxes=[BOXES[None, :, None] / 5],
        scores=[np.stack(SCORES[:2], 1)[None]],
        overlap=THRESHOLDS,
        least=[float("-inf"), 0.5],
    ),
    *each(
        "decode_png decode_jpeg decode_image",
        "tf.image.OP(tf.image.encode_png(image), channels=channels)",
        image=[BYTES, GREY, picture(7, 5, 2), picture(7, 5, 4), BYTES.astype("uint16") * 257],
        channels=[0, 1, 3, 4],
    ),
    *each(
        "decode_png decode_jpeg decode_image",
        "tf.image.OP(tf.image.encode_jpeg(image), channels=channels)",
        image=[BYTES, GREY, LARGE],
        channels=[0, 1, 3],
    ),
    *each(
        "decode_png decode_image",
        "tf.image.OP(tf.image.encode_png(image), dtype=dtype)",
        image=[BYTES, BYTES.astype("uint16") * 201],
        dtype=["uint8", "uint16", "float32"],
    ),
    Probe(
        "tf.image.decode_image(tf.image.encode_jpeg(image), dtype=dtype)",
        image=[BYTES],
        dtype=["uint16", "float32"],
    ),
    Probe(
        "tf.image.decode_jpeg(tf.image.encode_jpeg(image), ratio=ratio, fancy_upscaling=fancy, dct_method=dct)",
        image=[LARGE],
        ratio=[1, 2, 8],
        fancy=[False, True],
        dct=["", "INTEGER_ACCURATE"],
    ),
    Probe(
        "tf.image.decode_and_crop_jpeg(tf.image.encode_jpeg(image), window)",
        image=[LARGE],
        window=[[0, 0, 8, 8], [3, 17, 20, 9]],
    ),
    Probe("tf.image.extract_jpeg_shape(tf.image.encode_jpeg(image))", image=[LARGE, GREY]),
    Probe(
        "tf.image.encode_jpeg(image, quality=quality, progressive=progressive)",
        image=[LARGE, GREY],
        quality=[10, 95],
        progressive=[False, True],
    ),
    Probe("tf.image.encode_png(image, level)", image=[LARGE, GREY], level=[-1, 0, 9]),
    Probe(
        "tf.image.decode_jpeg(tf.strings.substr(tf.image.encode_jpeg(image), 0, length), try_recover_truncated=recover, acceptable_fraction=0.1)",
        image=[LARGE],
        length=[0, 300, 1400],
        recover=[False, True],
    ),
    *each("decode_gif decode_bmp decode_image decode_png decode_jpeg", "tf.image.OP(data)", data=FILES),
    *each(
        "decode_bmp decode_image decode_png decode_jpeg",
        "tf.image.OP(data, channels=channels)",
        data=FILES,
        channels=[1, 3, 4],
    ),
    Probe("tf.image.decode_image(data, expand_animations=False)", data=FILES),
    Probe("tf.image.is_jpeg(data)", data=[b"\xff\xd8\xff", b"", b"\xff\xd8"]),
]
