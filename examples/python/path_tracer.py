"""Draws spheres under a sky, by following random rays. Checks some pixels against plain Python."""

from typing import Any, NamedTuple

import numpy as np
from show import options, progress, save

from mlir_offload import Out, each, kernel
from mlir_offload.random import normal, uniform

CENTRES = np.array([[0, -1000.5, 3], [-1.1, 0, 3], [0, 0, 3.3], [1.1, 0, 3], [0.35, -0.3, 2.2]])
RADII = np.array([1000, 0.5, 0.5, 0.5, 0.2])
COLOURS = np.array([[5, 5, 5], [8, 2, 1], [9, 9, 9], [1, 3, 8], [9, 7, 2]]) / 10
IS_MIRROR = False, False, True, False, True
BOUNCES = 6


class Ray(NamedTuple):
    start: Any
    direction: Any


def unit(v: Any) -> Any:
    return v / np.linalg.norm(v)


def first_hit(ray: Ray) -> tuple[int, Any]:
    """The nearest sphere, or -1, and the distance to it."""
    nearest, least = -1, np.float64(np.inf)
    for k in range(len(RADII)):
        to_centre = CENTRES[k] - ray.start
        along = to_centre @ ray.direction
        square = along**2 - to_centre @ to_centre + RADII[k] ** 2
        if square > 0 and 1e-6 < along - np.sqrt(square) < least:
            nearest, least = k, along - np.sqrt(square)
    return nearest, least


def sample(seed: int, y: int, x: int, height: int, width: int) -> Any:
    """The light along one path through a pixel."""
    pixel = y * width + x
    right, up = x + uniform(seed, pixel, 0) - width / 2, height / 2 - y - uniform(seed, pixel, 1)
    ray, light = Ray(np.array([0, 0.15, 0]), unit(np.array([right, up, 0.8 * width]))), np.ones(3)
    for bounce in range(1, BOUNCES + 1):
        k, distance = first_hit(ray)
        if k < 0:
            return light * (1 - (ray.direction[1] + 0.5) * np.array([0.5, 0.3, 0]))
        point = ray.start + distance * ray.direction
        outward = unit(point - CENTRES[k])
        if IS_MIRROR[k]:
            direction = ray.direction - 2 * (ray.direction @ outward) * outward
        else:
            scatter = np.array([normal(seed, pixel, 3 * bounce + c) for c in range(3)])
            direction = unit(outward + unit(scatter))
        ray = Ray(point, direction)
        light *= COLOURS[k]
    return np.zeros(3)


@kernel(fma=True)
def add_samples(first: int, count: int, image: Out) -> None:
    height, width, _ = image.shape
    for y, x in each((height, width)):
        for seed in range(first, first + count):
            image[y, x] += sample(seed, y, x, height, width)


def main() -> None:
    given = options(__doc__, size=640, steps=64, picture="spheres.png")
    height, width, done = given.size * 9 // 16, given.size, 0
    image = np.zeros((height, width, 3))
    for count in progress(given.steps, 8):
        add_samples(done, count, image)
        done += count
    y = height // 2
    for x in range(0, width, width // 8):
        assert np.allclose(image[y, x], sum(sample(k, y, x, height, width) for k in range(done)))
    save(given.picture, np.sqrt(image / done))


if __name__ == "__main__":
    main()
