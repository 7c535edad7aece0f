/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unwinds samples into stacks of code locations. A location is an address in a DSO,
 * not in a process, so its cached unwind rule and names serve every process.
 *
 * Only the unwinding thread may call these functions. The unwinder owns all locations
 * and stacks. The reporting thread may read a finished stack and its locations.
 */
#ifndef LOCKMON_USTACK_UNWIND_H
#define LOCKMON_USTACK_UNWIND_H

#include "ustack/addr_space.h"
#include "ustack/dso.h"

#define MAX_STACKS		131072
#define MAX_LOCS_IN_STACK	128

struct loc_names;

struct code_loc {
	struct dso *dso;
	uint64_t address;
	bool after_call;		/* a return address: look up the byte before it */
	bool has_rule;
	bool outermost;
	bool signal;
	struct loc_names *names;	/* see symbolize.h */
	struct code_loc *next_in_dso;
	uint32_t op_count;
	struct rule_op ops[];
};

/* Interned, and never modified afterwards. */
struct unwound_stack {
	uint32_t number;		/* from 1, in order of creation */
	uint32_t count;
	bool complete;
	struct code_loc *locs[];
};

struct unwinder {
	struct map_events *events;	/* NULL if the host refuses them */
	struct process_table processes;
	struct dso_cache dsos;
	void *locs;			/* for tsearch() */
	void *stacks;			/* for tsearch() */
	uint32_t loc_count;
	uint32_t stack_count;
};

/*
 * Applies all pending events. Call it often, and after a sample is taken but before it
 * is unwound.
 */
void unwinder_catch_up(struct unwinder *unwinder);

/*
 * Returns false if the process's mappings are not known yet: try again later.
 * Otherwise sets @stack, to NULL if no frame could be found.
 */
bool unwind_sample(struct unwinder *unwinder, const struct lockmon_sample *sample,
		   const uint8_t *bytes, size_t size, const struct unwound_stack **stack);

/* Frees every stack, location and DSO. */
void unwinder_clear(struct unwinder *unwinder);

#endif
