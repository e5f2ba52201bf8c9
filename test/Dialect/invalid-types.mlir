// RUN: offload-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected a partition strategy}}
func.func private @f(!offload.region<?xf32, 3>)

// -----

// expected-error @below {{expected ','}}
func.func private @f(!offload.region<?xf32, strided<[1]>>)

// -----

// expected-error @below {{cannot be moved to a device}}
func.func private @f(!offload.region<?xmemref<f32>, #offload.linear>)

// -----

// expected-error @below {{must have a strided layout}}
func.func private @f(!offload.region<?xf32, affine_map<(i) -> (i mod 2)>, #offload.linear>)

// -----

// expected-error @below {{at most three dimensions can be partitioned, not 4}}
func.func private @f(!offload.region<?x?x?x?xf32, #offload.linear>)

// -----

// expected-error @below {{expected an extent from 1 to 2^31, but got 0}}
func.func private @f(!offload.region<?xf32, #offload.stride<0>>)

// -----

// expected-error @below {{expected one to three strides}}
func.func private @f(!offload.region<?xf32, #offload.stride<1, 1, 1, 1>>)

// -----

// expected-error @below {{the strategy is for rank 2, but the region has rank 1}}
func.func private @f(!offload.region<?xf32, #offload.stride<8, 8>>)

// -----

// expected-error @below {{expected an extent or '*'}}
func.func private @f(!offload.region<?xf32, #offload.tile<>>)

// -----

// expected-error @below {{expected an extent from 1 to 2^31}}
func.func private @f(!offload.region<?xf32, #offload.tile<4294967296>>)

// -----

// expected-error @below {{expected one pitch for each extent}}
func.func private @f(!offload.region<?xf32, #offload.tile<2, pitch = 2x2>>)

// -----

// expected-error @below {{expected '*' in the same places}}
func.func private @f(!offload.region<?x?xf32, #offload.tile<1x*, pitch = 1x4>>)

// -----

// expected-error @below {{expected a map of the thread ids and then the block ids}}
func.func private @f(!offload.region<?xf32, #offload.affine<(t) -> (t)>>)

// -----

// expected-error @below {{with no symbols}}
func.func private @f(!offload.region<?xf32, #offload.affine<(t, b)[s] -> (t + s)>>)

// -----

// expected-error @below {{one index for each of the 1 dimensions}}
func.func private @f(!offload.region<?xf32, #offload.affine<(t, b) -> (t, b)>>)

// -----

// expected-error @below {{positive divisors}}
func.func private @f(!offload.region<?xf32, #offload.affine<(t, b) -> (t floordiv 0)>>)

// -----

// expected-error @below {{constants below 2^32}}
func.func private @f(!offload.region<?xf32, #offload.affine<(t, b) -> (t + b * 4611686018427387904)>>)

// -----

// expected-error @below {{the strategy is for rank 1, but the region has rank 2}}
func.func private @f(!offload.region<?x?xf32, #offload.indexed<list = 0>>)

// -----

// expected-error @below {{expected an arith atomic kind}}
func.func private @f(!offload.region<f32, #offload.reduce<sum>>)

// -----

// expected-error @below {{cannot reduce elements of type 'f32' with 'assign'}}
func.func private @f(!offload.region<f32, #offload.reduce<assign>>)

// -----

// expected-error @below {{cannot reduce elements of type 'f32' with 'addi'}}
func.func private @f(!offload.region<f32, #offload.reduce<addi>>)

// -----

// expected-error @below {{cannot reduce elements of type 'i128'}}
func.func private @f(!offload.region<i128, #offload.reduce<addi>>)

