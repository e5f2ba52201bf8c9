"""Blurs a picture, and saves it. Reading and writing pictures needs Pillow.

python blur.py blurred.png                       # draws the Mandelbrot set, and blurs that
python blur.py blurred.png --input photo.jpg --passes 8
"""

import argparse

import numpy as np
from PIL import Image

from mlir_offload import In, Out, clamped, each, host, kernel

WEIGHTS = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)


def escape_time(c: complex, limit: int) -> int:
    z = 0j
    for step in range(limit):
        z = z * z + c
        if z.real**2 + z.imag**2 > 4:
            return step
    return 0


@kernel
def draw(image: Out[np.uint8]) -> None:
    height, width, _ = image.shape
    for y, x, channel in each(image):
        c = complex(3 * x / width - 2.2, 3 * (y - height / 2) / width)
        image[y, x, channel] = min(255, escape_time(c, 100) * (14, 8, 3)[channel])


@kernel
def smooth(dy: int, dx: int, source: In, out: Out) -> None:
    """Takes a weighted mean of five pixels, in the direction (dy, dx)."""
    for y, x, channel in each(out):
        total = 0.0
        for k, weight in enumerate(WEIGHTS, start=-2):
            total += weight * clamped(source)[y + k * dy, x + k * dx, channel]
        out[y, x, channel] = total


@kernel
def quantize(source: In, image: Out[np.uint8]) -> None:
    for index in each(image):
        image[index] = np.rint(source[index])


@host
def blur(image: Out[np.uint8], passes: int) -> None:
    """The image goes to the device once. The two float arrays never leave it."""
    exact = np.empty(image.shape, np.float32)
    across = np.empty_like(exact)
    exact[:] = image[:]
    for _ in range(passes):
        smooth(0, 1, exact, across)
        smooth(1, 0, across, exact)
    quantize(exact, image)


def main() -> None:
    parser = argparse.ArgumentParser(description="Blurs a picture, and saves it.")
    parser.add_argument("output", help="the file to write, such as blurred.png")
    parser.add_argument("--input", help="the picture to blur (default: the Mandelbrot set)")
    parser.add_argument("--passes", type=int, default=3, help="more passes blur more (default: 3)")
    options = parser.parse_args()
    try:
        if options.input:
            image = np.array(Image.open(options.input).convert("RGB"))
        else:
            image = np.empty((480, 640, 3), np.uint8)
            draw(image)
        blur(image, options.passes)
        Image.fromarray(image).save(options.output)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    print(f"Saved {options.output}")


if __name__ == "__main__":
    main()
