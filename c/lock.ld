/* A lock in CKB-VM's memory: one read-only segment, then zeroed data. */
ENTRY(_start)

PHDRS {
  code PT_LOAD FLAGS(5);
  data PT_LOAD FLAGS(6);
}

SECTIONS {
  /* The kernels load their constants from here with no base register. */
  .constants 0 : { *(.kernel_constants) } :code
  ASSERT(SIZEOF(.constants) <= 2048, "kernel constants are out of reach of x0")

  /* Nothing that C can point at lies at address 0. */
  .text MAX(., 8) : { *(.text .text.*) } :code
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :code

  . = ALIGN(4096);
  __global_pointer$ = . + 2048;
  .data : { *(.data .data.* .sdata .sdata.*) } :data
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } :data
  /* The VM's stack is the last of its 4 MiB. */
  ASSERT(. <= 3M, "data overlaps the stack")

  /* These name the compiler, and would change the code hash with it. */
  /DISCARD/ : { *(.comment .note.* .eh_frame) }
}
