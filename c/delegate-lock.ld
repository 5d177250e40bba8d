/* The delegate lock in CKB-VM's memory: its code, and the VM's own stack. */
ENTRY(_start)

PHDRS {
  code PT_LOAD FLAGS(5);
}

SECTIONS {
  /* Debug information places dropped functions at 0: code must not be there. */
  .text 64K : { *(.text .text.*) } :code
  /* _start loads this into gp, which nothing reads. */
  __global_pointer$ = .;

  .data : { *(.rodata* .srodata* .data* .sdata* .bss* .sbss* COMMON) }
  ASSERT(SIZEOF(.data) == 0, "the delegate lock has no data")

  /* These name the compiler, and would change the code hash with it. */
  /DISCARD/ : { *(.comment .note.* .eh_frame .riscv.attributes) }
}
