# long __mcc_syscall(long number, ...): Linux wants the number in a7 and the arguments from a0.

	.text
	.globl	__mcc_syscall
	.type	__mcc_syscall, @function
__mcc_syscall:
	mv	a7, a0
	mv	a0, a1
	mv	a1, a2
	mv	a2, a3
	mv	a3, a4
	mv	a4, a5
	mv	a5, a6
	ecall
	ret
	.size	__mcc_syscall, .-__mcc_syscall
