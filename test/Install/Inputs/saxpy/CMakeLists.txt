cmake_minimum_required(VERSION 3.20)
project(saxpy LANGUAGES C)

find_package(offload 0.1 REQUIRED)
add_executable(saxpy main.c)
offload_add_mlir(saxpy saxpy.mlir OPTIONS --target=sm_80,cpu)
