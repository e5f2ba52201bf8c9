"""y = a * x + y, on the best device."""

import numpy as np

from mlir_offload import In, Out, each, kernel


@kernel
def saxpy(a: float, x: In, y: Out) -> None:
    for i in each(y):
        y[i] = a * x[i] + y[i]


def main() -> None:
    x = np.array([1, 2, 3, 4], np.float32)
    y = np.full(4, 10, np.float32)
    saxpy(2.0, x, y)
    print(y)


if __name__ == "__main__":
    main()
