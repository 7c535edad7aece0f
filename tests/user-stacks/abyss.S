/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF that covers every address, nested so deeply that the ELF worker overflows its stack. */

	.section .debug_abbrev
	.byte 1, 0x11, 1		/* a compile unit, with children */
	.byte 0x11, 0x01, 0x12, 0x01	/* low_pc and high_pc, as addresses */
	.byte 0, 0
	.byte 2, 0x0b, 1, 0, 0		/* a lexical block, with children */
	.byte 0

	.section .debug_info
	.4byte 2f - 1f
1:	.2byte 4			/* version */
	.4byte 0			/* abbreviations */
	.byte 8				/* address size */
	.byte 1
	.8byte 2, 0x10000000
	.fill 2000000, 1, 2
2:
	.section .note.GNU-stack, "", %progbits
