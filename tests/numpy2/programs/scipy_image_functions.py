import io
import zlib

import numpy as np
import tensorflow as tf
from PIL import Image
from scipy import ndimage
from scipy.misc import bytescale, fromimage, imfilter, imread, imresize, imrotate, imsave, toimage


def show(label, call):
    try:
        array = np.asarray(call())
        print(label, array.dtype, array.shape, zlib.crc32(np.ascontiguousarray(array).tobytes()))
    except (TypeError, ValueError, KeyError) as error:
        print(label, type(error).__name__)


def saved(write):
    file = io.BytesIO()
    write(file)
    file.seek(0)
    return file


noise = np.random.RandomState(0).uniform(-1, 1, (60, 50, 4))
for dtype, scale in ('float64', 1), ('float32', 3), ('int64', 999), ('int16', 999), ('uint16', 999), ('uint8', 255):
    data = ((noise if dtype[0] != 'u' else abs(noise)) * scale).astype(dtype)
    grey, colour = data[..., 0], data[..., :3]
    show(dtype + ' bytescale', lambda: bytescale(data))
    show(dtype + ' limits', lambda: bytescale(data, cmin=-1, cmax=0.7 * scale, high=200, low=9))
    show(dtype + ' flat', lambda: bytescale(np.ones((2, 2), dtype)))
    for mode in 'L', 'P', 'F', 'I', 'RGB':
        show(dtype + ' mode ' + mode, lambda: fromimage(toimage(grey, mode=mode)))
    show(dtype + ' channels first', lambda: toimage(colour.transpose(2, 0, 1)))
    show(dtype + ' four channels', lambda: toimage(data, mode='CMYK'))
    show(dtype + ' save', lambda: imread(saved(lambda file: imsave(file, colour, 'png'))))
    for size in (7, 90), 35, 0.45:
        show('%s resize %s' % (dtype, size), lambda: imresize(colour, size))

colour = noise[..., :3]
for interp in 'nearest', 'lanczos', 'bilinear', 'bicubic', 'cubic', 'other':
    show('resize ' + interp, lambda: imresize(colour, (33, 21), interp))
    show('resize with alpha ' + interp, lambda: imresize(noise, (7, 90), interp))
    show('rotate ' + interp, lambda: imrotate(colour, 30, interp))
show('resize floats', lambda: imresize(noise[..., 0], (33, 21), mode='F').round(3))
for name in 'blur', 'contour', 'detail', 'edge_enhance', 'emboss', 'find_edges', 'sharpen', 'smooth', 'other':
    show('filter ' + name, lambda: imfilter(colour, name))
picture = toimage(colour)
for mode in '1', 'L', 'RGBA':
    show('read ' + mode, lambda: imread(saved(lambda file: picture.convert(mode).save(file, 'png'))))
palette = toimage(noise[..., 0], pal=np.arange(768).reshape(256, 3) % 251)
show('read palette', lambda: imread(saved(lambda file: palette.save(file, 'png'))))
show('read transparent', lambda: imread(saved(lambda file: palette.save(file, 'png', transparency=3))))
deep = Image.frombytes('I;16', (2, 2), b'\1\2\3\4\5\6\7\10')
show('read 16 bits', lambda: imread(saved(lambda file: deep.save(file, 'png'))))
show('read flat', lambda: ndimage.imread(saved(lambda file: picture.save(file, 'png')), flatten=True))
show('read as', lambda: imread(saved(lambda file: picture.save(file, 'png')), mode='L'))
show('threshold', lambda: fromimage(toimage(noise[:8, :8, 0], high=0, mode='1')))
show('no channels', lambda: toimage(noise[..., :2]))
show('complex', lambda: toimage(noise * 1j))
show('bad limits', lambda: bytescale(noise, high=300))
show('no image', lambda: fromimage(noise))
with tf.Session() as sess:
    print(sess.run(tf.constant(1)))
