// Each form of instruction that names an address, forwards and backwards.
.macro forms to
    b \to
    bl \to
    b.ne \to
    cbz x1, \to
    cbnz w2, \to
    tbz x3, #40, \to
    tbnz w4, #1, \to
    ldr x5, \to
    ldr q6, \to
    adrp x7, \to
.endm
    .globl _start
_start:
    forms end
    br x16
    blr x1
    mov x8, #222
    svc #0
    ldr x0, [x1]
    ret
    .p2align 13
    forms _start
end:
    nop
