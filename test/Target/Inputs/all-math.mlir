// A template of every float function: tests replace the type with sed.
!out = !offload.region<?xTYPE, #offload.linear>

offload.kernel @apply(%y: !out) {
  offload.view %mine = %y[] : !out as memref<TYPE> {
    %0 = memref.load %mine[] : memref<TYPE>
    %1 = math.absf %0 : TYPE
    %2 = math.acos %1 : TYPE
    %3 = math.acosh %2 : TYPE
    %4 = math.asin %3 : TYPE
    %5 = math.asinh %4 : TYPE
    %6 = math.atan %5 : TYPE
    %7 = math.atanh %6 : TYPE
    %8 = math.cbrt %7 : TYPE
    %9 = math.ceil %8 : TYPE
    %10 = math.cos %9 : TYPE
    %11 = math.cosh %10 : TYPE
    %12 = math.erf %11 : TYPE
    %13 = math.erfc %12 : TYPE
    %14 = math.exp %13 : TYPE
    %15 = math.exp2 %14 : TYPE
    %16 = math.expm1 %15 : TYPE
    %17 = math.floor %16 : TYPE
    %18 = math.log %17 : TYPE
    %19 = math.log10 %18 : TYPE
    %20 = math.log1p %19 : TYPE
    %21 = math.log2 %20 : TYPE
    %22 = math.round %21 : TYPE
    %23 = math.roundeven %22 : TYPE
    %24 = math.rsqrt %23 : TYPE
    %25 = math.sin %24 : TYPE
    %26 = math.sinh %25 : TYPE
    %27 = math.sqrt %26 : TYPE
    %28 = math.tan %27 : TYPE
    %29 = math.tanh %28 : TYPE
    %30 = math.trunc %29 : TYPE
    %31 = math.atan2 %30, %0 : TYPE
    %32 = math.powf %31, %0 : TYPE
    %33 = math.copysign %32, %0 : TYPE
    %34 = arith.remf %33, %0 : TYPE
    %35 = arith.maximumf %34, %0 : TYPE
    memref.store %35, %mine[] : memref<TYPE>
  }
  offload.return
}
