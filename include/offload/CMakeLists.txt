set(generated)
foreach(kind "h;decls" "cpp;defs")
  list(GET kind 0 suffix)
  list(GET kind 1 part)
  set(ops Dialect/Offload.td)
  offload_tablegen(Dialect/Dialect.${suffix}.inc ${ops}
    -gen-dialect-${part} -dialect=offload)
  offload_tablegen(Dialect/Ops.${suffix}.inc ${ops} -gen-op-${part})
  offload_tablegen(Dialect/Types.${suffix}.inc ${ops}
    -gen-typedef-${part} -typedefs-dialect=offload)
  offload_tablegen(Dialect/Enums.${suffix}.inc Dialect/Base.td -gen-enum-${part})
  foreach(interface Strategy Step)
    offload_tablegen(Dialect/${interface}.${suffix}.inc Dialect/${interface}.td
      -gen-attr-interface-${part})
  endforeach()
endforeach()
offload_tablegen(Dialect/Attributes.h.inc ${ops}
  -gen-attrdef-decls -attrdefs-dialect=offload)
foreach(group Transforms Conversion Target)
  offload_tablegen(${group}/Passes.h.inc ${group}/Passes.td
    -gen-pass-decls -name Offload${group})
endforeach()
add_custom_target(offload-headers DEPENDS ${generated})
