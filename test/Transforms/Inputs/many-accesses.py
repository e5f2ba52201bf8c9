"""Prints a race-free kernel with thousands of workgroup stores and no barrier."""

SHARED = "memref<8000xi8, #gpu.address_space<workgroup>>"

print(f"offload.kernel @k(%v: i8) block(2) workgroup(%s: {SHARED}) {{")
print("%t = gpu.thread_id x")
for at in range(0, 8000, 2):
    print(f"%i{at} = affine.apply affine_map<()[t] -> (t + {at})>()[%t]")
    print(f"memref.store %v, %s[%i{at}] : {SHARED}")
print("offload.return }")
