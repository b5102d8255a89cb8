"""Sound, and random ops that have a seed of their own."""

import numpy as np

from probes.images import BYTES, FLOATS, LARGE, PICTURES
from probes.probe import Probe, Unsized, each

SOUND = np.float32(np.sin(np.arange(100) * 0.7) * np.linspace(0, 1.2, 100))
SOUNDS = [SOUND, Unsized(SOUND), SOUND[:10]]
SEEDS = [0, 7, -1, 2**31 + 5]

PROBES = [
    *each(
        "hann_window hamming_window",
        "tf.signal.OP(length, periodic)",
        length=[1, 2, 7, 8],
        periodic=[True, False],
    ),
    Probe("tf.signal.frame(x, length, step, pad)", x=SOUNDS, length=[16, 7], step=[5, 20], pad=[False, True]),
    Probe(
        "tf.signal.stft(x, length, 8, size, pad_end=pad)",
        x=SOUNDS,
        length=[16, 15],
        size=[None, 20],
        pad=[False, True],
    ),
    Probe(
        "tf.signal.inverse_stft(tf.signal.stft(x, length, 4), length, 4, window_fn=tf.signal.inverse_stft_window_fn(4))",
        x=SOUNDS[:2],
        length=[16, 15],
    ),
    Probe("tf.signal.overlap_and_add(x, step)", x=[SOUND.reshape(10, 10)], step=[3, 10, 12]),
    Probe(
        "tf.signal.linear_to_mel_weight_matrix(bands, 33, 8000, low, 3800.0)", bands=[1, 10], low=[0.0, 125.0]
    ),
    Probe("tf.signal.mfccs_from_log_mel_spectrograms(x)", x=[SOUND.reshape(10, 10)]),
    Probe("tf.signal.rfft(x, length)", x=SOUNDS, length=[None, [7], [128]]),
    Probe("tf.signal.irfft(tf.signal.rfft(x), length)", x=SOUNDS, length=[None, [7], [128]]),
    *each("dct idct", "tf.signal.OP(x, kind, norm=norm)", x=SOUNDS[2:], kind=[1, 2, 3], norm=[None, "ortho"]),
    *each("fft ifft fftshift", "tf.signal.OP(x)", x=[SOUND[:9].astype("complex64")]),
    Probe("tf.audio.encode_wav(x, 8000)", x=[SOUND[:, None], SOUND.reshape(50, 2)]),
    Probe(
        "tuple(tf.audio.decode_wav(tf.audio.encode_wav(x, 8000), channels, samples))",
        x=[SOUND[:, None], SOUND.reshape(50, 2)],
        channels=[-1, 1, 3],
        samples=[-1, 20, 120],
    ),
    Probe(
        "tf.raw_ops.AudioSpectrogram(input=x, window_size=size, stride=8)",
        x=[SOUND[:, None]],
        size=[16, 25, 200],
    ),
    Probe(
        "tf.raw_ops.Mfcc(spectrogram=tf.raw_ops.AudioSpectrogram(input=x, window_size=64, stride=8), sample_rate=16000)",
        x=[SOUND[:, None]],
    ),
    *each(
        "random_uniform random_normal truncated_normal",
        "tf.OP([9], dtype=dtype, seed=seed)",
        dtype=["float16", "float32", "float64"],
        seed=SEEDS,
    ),
    Probe("tf.random_uniform([9], -3, 50, dtype, seed)", dtype=["int32", "int64", "float32"], seed=SEEDS),
    Probe("tf.random_shuffle(x, seed)", x=[np.arange(20), BYTES, np.arange(1)], seed=SEEDS),
    Probe("tf.multinomial(logits, 9, seed)", logits=[[[0.0, 1, -np.inf, 2]] * 2], seed=SEEDS),
    Probe("tf.random_gamma([5], alpha, seed=seed)", alpha=[0.2, 1.0, [3.0, 9.0]], seed=SEEDS[:2]),
    Probe("tf.random_poisson(rate, [5], seed=seed)", rate=[0.5, [3.0, 40.0]], seed=SEEDS[:2]),
    Probe("tf.nn.dropout(x, 0.6, seed=seed)", x=SOUNDS, seed=SEEDS[:2]),
    Probe("tf.random_crop(image, [3, 2, 3], seed)", image=PICTURES[:3], seed=SEEDS),
    *each(
        "random_flip_left_right random_flip_up_down",
        "tf.image.OP(image, seed)",
        image=[*PICTURES, np.stack([BYTES] * 6)],
        seed=[1, 2, 3, 7],
    ),
    *each("random_brightness random_hue", "tf.image.OP(image, 0.4, seed)", image=PICTURES, seed=SEEDS[:2]),
    *each(
        "random_contrast random_saturation",
        "tf.image.OP(image, 0.4, 1.8, seed)",
        image=PICTURES,
        seed=SEEDS[:2],
    ),
    Probe("tf.image.random_jpeg_quality(image, 20, 90, seed)", image=[BYTES, FLOATS], seed=SEEDS[:2]),
    Probe(
        "tuple(tf.image.sample_distorted_bounding_box(shape, boxes, seed, min_object_covered=covered, use_image_if_no_bounding_boxes=True))",
        shape=[LARGE.shape, (375, 500, 3)],
        boxes=[[[[0.1, 0.2, 0.8, 0.7]]], np.zeros((1, 0, 4), "float32")],
        seed=[1, 2, 7],
        covered=[0.1, 0.9],
    ),
    *each(
        "uniform normal truncated_normal",
        "tf.random.stateless_OP([9], seed, dtype=dtype)",
        seed=[[1, 2], [0, 0]],
        dtype=["float32", "float64"],
    ),
    Probe("tf.random.stateless_uniform([9], [1, 2], 0, 50, dtype)", dtype=["int32", "int64"]),
    Probe("tf.random.stateless_multinomial([[0.0, 1, 2]], 9, [1, 2])"),
    *each(
        "uniform log_uniform",
        "tuple(tf.nn.OP_candidate_sampler([[1]], 1, 5, unique, 50, seed=7))",
        unique=[False, True],
    ),
]
