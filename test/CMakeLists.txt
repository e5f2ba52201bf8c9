# Where lit.cfg.py finds LLVM's tools.
get_filename_component(prefix "${LLVM_TOOLS_BINARY_DIR}" DIRECTORY)
file(WRITE "${PROJECT_BINARY_DIR}/llvm-prefix.txt" "${prefix}\n")
