"""What examples/halo must print, worked out on one undivided grid."""

ROWS, COLUMNS, STEPS = 30, 40, 200

grid = [[100.0] * (COLUMNS + 2)]
grid += [[float(row)] + [0.0] * (COLUMNS + 1) for row in range(1, ROWS + 2)]
for _ in range(STEPS):
    old = [list(row) for row in grid]
    for i in range(1, ROWS + 1):
        for j in range(1, COLUMNS + 1):
            grid[i][j] = ((old[i - 1][j] + old[i + 1][j]) + (old[i][j - 1] + old[i][j + 1])) / 4
for row in grid[1:-1]:
    # `sum` compensates for rounding, which the example does not.
    heat = 0.0
    for value in row[1:-1]:
        heat += value
    print(f"{heat:.17g}")
