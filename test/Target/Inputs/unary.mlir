// A template: tests replace the operation and the type with sed.
!out = !offload.region<?xTYPE, #offload.linear>

offload.kernel @apply(%y: !out) {
  offload.view %mine = %y[] : !out as memref<TYPE> {
    %0 = memref.load %mine[] : memref<TYPE>
    %1 = OPERATION %0 : TYPE
    memref.store %1, %mine[] : memref<TYPE>
  }
  offload.return
}

func.func @host(%y: memref<?xTYPE>) {
  offload.launch @apply(%y) : memref<?xTYPE>
  return
}
