// What a kernel's signature starts with under libomptarget: its environment,
// then a scalar as a word, then a buffer's address and size.
typedef __attribute__((address_space(1))) float *Buffer;

__attribute__((amdgpu_kernel, visibility("protected"))) void
kernel_saxpy(void *environment, long a, Buffer x, long size) {
  x[size] = (float)a;
}
