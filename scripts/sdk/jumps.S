/* The start of each library that has a vendor's name. jumps.sh adds a `jump` line for each of its functions. */

/* The vendor loader refuses libraries that define this. */
.section .rodata
.globl npushim_library_marker
.type npushim_library_marker,%object
npushim_library_marker: .byte 1
.size npushim_library_marker,1

/* On the vendor backend, the core then loads the vendor's library that this one hides. */
.section .init_array,"aw"
.p2align 3
.quad npushim__internal__library_loaded

/* A jump needs no signature, and leaves the caller's return address in place. */
.macro jump name, symbol
.globl \name
.type \name,%function
.p2align 3
\name:
#ifdef __aarch64__
    b \symbol
#else
    jmp *\symbol@GOTPCREL(%rip)
#endif
.size \name,.-\name
.endm

/* No jump touches the stack, so one record tells an unwinder of all. PyTorch's warns of a library that has none. */
.text
.cfi_startproc
    nop
