/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header. Tests set the clocks, so there is no counter to read. */
#define LM_HAS_COUNTER		false
#define lm_counter()		0
#define lm_counter_ordered()	0
#define lm_counter_khz()		0
#define lm_tsc_is_unstable()	true
