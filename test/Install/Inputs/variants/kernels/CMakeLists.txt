# The target belongs to another directory, and gets two files.
offload_add_mlir(prints prints.mlir)
offload_add_mlir(prints ../../saxpy/saxpy.mlir)
