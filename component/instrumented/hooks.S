/* The hooks of struct tmk_link. They keep every register but the flags. */
#include "component/instrumented/thread.h"

#include <cet.h>

.macro begin name
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
    _CET_ENDBR
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro save registers:vararg
    .irp register, \registers
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
.endm

.macro restore registers:vararg
    .irp register, \registers
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
.endm

/* Calls a C function, which uses only the general registers, with rcx as its argument. */
.macro call_keeping function
    save rdx, rsi, rdi, r8, r9, r10, r11
    mov %ecx, %edi
    call \function
    restore r11, r10, r9, r8, rdi, rsi, rdx
.endm

/* Goes to `marked` if the function at rcx is instrumented. It reads on only while the bytes so
 * far cannot end a function, so it stays within the mapping. */
.macro check_mark marked, unmarked
    cmpb $0xf3, (%rcx)
    jne 1f
    cmpw $0x0ff3, (%rcx)
    jne \unmarked
    cmpl $0xfa1e0ff3, (%rcx) /* endbr64 */
    jne \unmarked
    add $4, %rcx
1:  cmpb $0x55, (%rcx) /* push %rbp */
    jne 2f
    cmpb $0x48, 1(%rcx)
    jne \unmarked
    cmpw $0xe589, 2(%rcx) /* mov %rsp, %rbp */
    jne \unmarked
    add $4, %rcx
2:  cmpb $0x0f, (%rcx)
    jne \unmarked
    cmpw $0x1f0f, (%rcx)
    jne \unmarked
    cmpb $0x84, 2(%rcx)
    jne \unmarked
    cmpl $TMK_ENTRY_MARK, 4(%rcx)
    je \marked
.endm

    .text
begin tmk_leave_hook
    save rax, rcx
    mov 24(%rsp), %rcx
    cmp $TMK_OTHER_CALLEE, %rcx
    ja .Lpointer
    jb .Ltimed
.Lforeign:
    mov tmk_counted_thread@gottpoff(%rip), %rax
    imul $0x9e3779b1, 16(%rsp), %ecx
    shr $32 - TMK_SITE_BITS, %ecx
    inc %ecx
    subb $1, %fs:TMK_COUNTDOWNS_AT(%rax, %rcx)
    jc .Ltimed
    movb $1, %fs:TMK_SKIPPED_AT + TMK_OTHER_CALLEE(%rax)
.Luntimed:
    test %rsp, %rsp
.Lleft:
    .cfi_remember_state
    restore rcx, rax
    ret $8
    .cfi_restore_state
.Lpointer:
    check_mark .Luntimed, .Lforeign
    jmp .Lforeign
.Ltimed:
    call_keeping tmk_start_timing
    xor %eax, %eax
    jmp .Lleft
end tmk_leave_hook

begin tmk_back_hook
    save rax, rcx
    call_keeping tmk_stop_timing
    restore rcx, rax
    ret
end tmk_back_hook

/* A tail call does not come back, so it cannot be timed. */
begin tmk_jump_hook
    save rcx
    mov 16(%rsp), %rcx
    cmp $TMK_OTHER_CALLEE, %rcx
    jbe .Luncounted
    check_mark .Ljumped, .Luncounted
.Luncounted:
    mov tmk_counted_thread@gottpoff(%rip), %rcx
    incq %fs:TMK_UNCOUNTED_AT(%rcx)
.Ljumped:
    restore rcx
    ret $8
end tmk_jump_hook

    .section .note.GNU-stack, "", @progbits
