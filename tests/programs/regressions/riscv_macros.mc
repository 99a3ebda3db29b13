// The RISC-V C API has a macro for each extension, and one that says so.
#include <stdio.h>
int main(void) {
#if defined __riscv_arch_test && __riscv_i && __riscv_m && __riscv_a && __riscv_f && __riscv_d && __riscv_zicsr \
    && defined __riscv_c == defined __riscv_compressed
    puts("defined");
#else
    puts("missing");
#endif
    return 0;
}
