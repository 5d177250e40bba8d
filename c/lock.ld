/* A lock in CKB-VM's memory. Nothing that is writable can be run. */
ENTRY(_start)

PHDRS {
  constants PT_LOAD FLAGS(4);
  code PT_LOAD FLAGS(5);
  data PT_LOAD FLAGS(6);
}

SECTIONS {
  /*
   * The kernels load their constants from here with no base register. The first
   * word keeps the segment from being empty in a lock without kernels.
   */
  .constants 0 : { QUAD(0) *(.kernel_constants) } :constants
  ASSERT(SIZEOF(.constants) <= 2048, "kernel constants are out of reach of x0")

  /* Debug information places dropped functions at 0: code must not be there. */
  .text 64K : { *(.text .text.*) } :code
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :code

  . = ALIGN(4K);
  __global_pointer$ = . + 2048;
  .data : { *(.data .data.* .sdata .sdata.*) } :data
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } :data
  /* The VM's stack is the last of its 4 MiB. */
  ASSERT(. <= 3M, "data overlaps the stack")

  /* These name the compiler, and would change the code hash with it. */
  /DISCARD/ : { *(.comment .note.* .eh_frame) }
}
