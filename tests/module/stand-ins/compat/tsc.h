/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header. Tests set the clocks, so there is no counter to read. */
#define lm_tsc()		0
#define lm_tsc_ordered()	0
#define lm_tsc_khz()		0
#define lm_tsc_is_unstable()	true
