/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header. Tests set the clock, so there is no counter to read. */
#define lm_tsc() 0
