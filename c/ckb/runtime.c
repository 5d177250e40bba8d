/*
 * ckb-c-stdlib defines _start, libc and the syscalls in its headers. They are
 * compiled here, once; every other file sees only their declarations.
 */
#undef CKB_DECLARATION_ONLY
#include <ckb_syscalls.h>
