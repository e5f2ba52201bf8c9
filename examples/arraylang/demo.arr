# Values are 64-bit integers, or arrays of them.
x = iota(6)
squares = x * x
print squares
print reverse(squares) - 1
print squares[[5, 0, 2]]
print sum(iota(1000000) * 2 + 1)
