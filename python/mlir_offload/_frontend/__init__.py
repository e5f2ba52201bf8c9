"""Translates Python functions to the offload dialect.

The translator interprets a function's syntax tree once for each set of argument types. What is
known then stays an ordinary Python object; what is not becomes an SSA value. Helper functions are
inlined. Each module depends only on those above it:

    assumptions  the globals and attributes that a translation took to be constant
    plan         what one attempt at a translation tells the next
    ir           ops, blocks and locations
    syntax       prints a finished module
    builder      adds ops to a function, and has the exception for a refused program
    values       scalars, arrays and ranges whose contents are known only at run time
    source       finds a function's syntax tree and the names that it can see
    limits       refuses a function that is too long
    primitives   conversions, comparisons and choices of numbers that have one type
    mixed        numbers whose type depends on the path taken
    dispatch     applies an operation to each type that such a number may have
    scalars      conversions, comparisons and choices of any numbers
    operators    arithmetic, by NumPy's rules
    ranges       the lengths and items of ranges
    arrays       sizes, elements and slices
    writes       finds a use of elements that have changed since Python would have read them
    signature    reads annotations, and fits arguments to parameters
    closures     functions that are written inside compiled code
    flow         joins variables where paths meet
    loops        carries variables around loops
    stretches    restates an output's indices for the proof of ownership
    target       what differs between kernels and host functions
    lazy         slices and expressions of arrays, computed where they are used
    vectors, tables
                 small arrays in registers, and constant ones
    bits         the bits of a number
    functions    builtins, `math` and NumPy's functions of numbers
    folds        the loops that reduce an array
    products     lines up the factors of `a @ b`
    reductions, einsum, array_functions, subscripts
                 NumPy's functions, methods and indices of arrays
    iterators    `zip`, `enumerate`, `reversed` and `tuple`
    structs      structured arrays
    comprehensions
    records      named tuples, dataclasses and other objects
    overloads    operators on those, and on tuples
    library      functions that are written in Python, and inlined
    shapes       `np.roll`, `reshape`, `eye` and the like
    joins        `np.concatenate`, `pad`, `tile` and the like
    advice       what to write in the place of what is refused
    affine       the map of an `Affine` strategy
    regions      a kernel's outputs and their strategies
    views        the parts of them that a thread owns
    expressions, iteration, statements
    updates      reductions and atomics
    combiners    the user's functions for those, and for scans
    printing     `print`
    own_arrays, own_variables, surprises
                 find where threads differ from a plain loop, for the warnings
    prototype    a kernel's parameters and block
    ownership    infers the strategy of a plain `Out` array
    accumulators its `Reduce` outputs
    cooperation  ids, shared arrays, barriers and subgroups
    kernels      the target for kernels
    launches     launches a kernel, after the checks that the language needs
    launcher     the kernels of one host function, and the numbers that stay on the device
    whole_arrays the kernels for host code's operations on arrays
    scatters     its assignments through arrays of indices
    algorithms   scans, sorts and selections
    host         the target for host functions
    aliases, extents
                 which arrays of a finished one share memory, and which have one shape
    reuse        lets a new array take the memory of one that it replaces
    lifetimes    frees the arrays that outlive a loop's body or a branch
    module       puts a module together, and turns refusals into the package's exceptions
"""
