/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which knows where the kernel's functions are. */
#ifndef LM_PROBE_NAMING_FUNCTION_H
#define LM_PROBE_NAMING_FUNCTION_H

#define lm_find_slow_path(frames, from, depth, position) \
	((void)(frames), (void)(from), (void)(depth), (void)(position), LOCKMON_TYPE_BLOCKED_MISC)

#endif /* LM_PROBE_NAMING_FUNCTION_H */
