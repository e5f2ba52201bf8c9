"""Prints a program that is long in each way for which the compiler takes another route."""

LAUNCHES, LOADS, ARGUMENTS, TAPS = 100, 600, 40, 40

print("""// A long function, a kernel of many checks, and a launch of many buffers.
offload.kernel private @shift_by(%k: i32, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = offload.neighbor %x[%i] offset [1] wrap : !ints
    %w = arith.addi %v, %k : i32
    memref.store %w, %mine[] : memref<i32>
  }
  offload.return
}
offload.kernel private @duplicate(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}""")


def print_launches(name, ending):
    """The host changes an element now and then, and some launches are in a branch."""
    print(f"""// CASE: {name}
func.func @{name}() {{
  %c0 = arith.constant 0 : index
  %a = func.call @iota8() : () -> !ints
  %b = func.call @iota8() : () -> !ints""")
    values = list(range(8))
    for n in range(LAUNCHES):
        source, target = ("%b", "%a") if n % 2 else ("%a", "%b")
        launch = f"offload.launch @shift_by(%k{n}, {source}, {target}) : i32, !ints, !ints"
        print(f"  %k{n} = arith.constant {n * n} : i32")
        if n % 9 == 4:
            print(f"  %v{n} = memref.load {source}[%c0] : !ints")
            print(f"  %positive{n} = arith.cmpi sge, %v{n}, %k0 : i32")
            launch = f"scf.if %positive{n} {{ {launch} }}"
        print(f"  {launch}")
        values = [value + n * n for value in values[1:] + values[:1]]
        if n % 7 == 3:
            print(f"  memref.store %k{n}, {target}[%c0] : !ints")
            values[0] = n * n
    print(f"  // CHECK: ( {', '.join(map(str, values))} )")
    print(f"  func.call @show8(%a) : (!ints) -> ()\n{ending}  return\n}}")


print_launches("launches", "")
# Launches that share their code do not share the place that an error names.
print_launches(
    "a_late_launch_fails",
    """  %c3 = arith.constant 3 : index
  %short = func.call @iota(%c3) : (index) -> !ints
  offload.launch @duplicate(%a, %short) : !ints, !ints
  // ERROR: the launch has 3 threads along x, but region 'y' needs 8...
  offload.launch @duplicate(%a, %b) threads(%c3) : !ints, !ints
""",
)

print("""offload.kernel private @chase(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %at0 = memref.load %mine[] : memref<i32>""")
for n in range(LOADS):
    print(f"    %i{n} = arith.index_cast %at{n} : i32 to index")
    print(f"    %at{n + 1} = memref.load %x[%i{n}] : !ints")
print(f"""    memref.store %at{LOADS}, %mine[] : memref<i32>
  }}
  offload.return
}}
memref.global "private" @next : memref<7xi32> = dense<[1, 2, 3, 4, 5, 6, 0]>
// CASE: checks
func.func @checks() {{
  %table = memref.get_global @next : memref<7xi32>
  %c7 = arith.constant 7 : index
  %y = func.call @iota(%c7) : (index) -> !ints
  offload.launch @chase(%table, %y) : memref<7xi32>, !ints
  %c2 = arith.constant 2 : index
  %v = memref.load %y[%c2] : !ints
  // CHECK: {(2 + LOADS) % 7}
  vector.print %v : i32
  return
}}""")


def print_taps(name, start, size, *, base="%i", guard="%yes", error=None):
    """Sums x[base + k] for each k from `start` on, in no order. `error` is a k and its text."""
    taps = [start + (7 + 11 * n) % TAPS for n in range(TAPS)]
    print(f"""// CASE: {name}
offload.kernel private @{name}_kernel(%x: !ints, %y: !out) {{
  offload.view %mine = %y[%i] : !out as memref<i32> {{
    %s0 = memref.load %mine[] : memref<i32>
    %loaded = arith.index_cast %s0 : i32 to index
    %yes = arith.constant true
    %four = arith.constant 4 : i32
    %early = arith.cmpi slt, %s0, %four : i32
    scf.if {guard} {{""")
    for n, tap in enumerate(taps):
        print(f"      %k{n} = arith.constant {tap} : index")
        print(f"      %at{n} = arith.addi {base}, %k{n} : index")
        if error and error[0] == tap:
            print(f"      // ERROR: {error[1]}")
        print(f"      %v{n} = memref.load %x[%at{n}] : !ints")
        print(f"      %s{n + 1} = arith.addi %s{n}, %v{n} : i32")
    print(f"""      memref.store %s{TAPS}, %mine[] : memref<i32>
    }}
  }}
  offload.return
}}
func.func @{name}() {{
  %size = arith.constant {size} : index
  %x = func.call @iota(%size) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @{name}_kernel(%x, %y) : !ints, !ints""")
    if not error:
        sums = [i + (guard == "%yes" or i < 4) * sum(i + tap for tap in taps) for i in range(8)]
        print(f"  // CHECK: ( {', '.join(map(str, sums))} )")
    print("  func.call @show8(%y) : (!ints) -> ()\n  return\n}")


# The checks of the outermost taps stand for those between.
last = TAPS - 1
for prefix, how in {"": {}, "loaded_": {"base": "%loaded"}}.items():
    print_taps(f"{prefix}taps", 0, TAPS + 7, **how)
    print_taps(f"{prefix}high_tap", 0, TAPS + 6, error=(last, f"index {TAPS + 6} ..."), **how)
    print_taps(f"{prefix}low_tap", -1, TAPS + 7, error=(-1, "index -1 ..."), **how)
print_taps("guarded_taps", 0, TAPS + 3, guard="%early")
print_taps("guarded_high_tap", 0, TAPS + 2, guard="%early", error=(last, f"index {TAPS + 2} ..."))

parameters = ", ".join(f"%x{n}: !ints" for n in range(ARGUMENTS))
types = ", ".join(["!ints"] * (ARGUMENTS + 1))
print(f"""offload.kernel private @add_all({parameters}, %y: !out) {{
  offload.view %mine = %y[%i] : !out as memref<i32> {{
    %s0 = memref.load %mine[] : memref<i32>""")
for n in range(ARGUMENTS):
    print(
        f"    %v{n} = memref.load %x{n}[%i] : !ints\n    %s{n + 1} = arith.addi %s{n}, %v{n} : i32"
    )
print(f"""    memref.store %s{ARGUMENTS}, %mine[] : memref<i32>
  }}
  offload.return
}}
func.func @pass_on({parameters}, %y: !ints) {{
  offload.launch @add_all({parameters.replace(": !ints", "")}, %y) : {types}
  return
}}
// CASE: arguments
func.func @arguments() {{
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  func.call @pass_on({"%x, " * ARGUMENTS}%y) : ({types}) -> ()
  // CHECK: ( {", ".join(str(i * (ARGUMENTS + 1)) for i in range(8))} )
  func.call @show8(%y) : (!ints) -> ()
  return
}}""")
