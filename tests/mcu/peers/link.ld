/* More RAM than a micro:bit has, because `ref` holds a whole signature. */
MEMORY {
  FLASH : ORIGIN = 0, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = 64K
}

ENTRY(reset)

SECTIONS {
  .text : {
    LONG(ORIGIN(RAM) + LENGTH(RAM))
    LONG(reset | 1)
    /* With no handler for NMI or HardFault, a fault locks the core and ends qemu. */
    LONG(0) LONG(0)
    *(.text*) *(.rodata*)
  } > FLASH
  .bss : { *(.bss*) } > RAM
  .data : { *(.data*) } > RAM
  /DISCARD/ : { *(.ARM.exidx*) }
}

ASSERT(SIZEOF(.data) == 0, "nothing copies initial values into RAM")
