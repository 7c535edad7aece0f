// SPDX-License-Identifier: GPL-2.0
/* Stubs for a build without libdw. ustack_start() fails, so the others are never called. */
#include <errno.h>

#include "ustack/ustack.h"

const char *ustack_unavailable(void)
{
	return "this lockmon was built without libdw, which user stacks need; install libdw's development package and rebuild lockmon";
}

struct ustack *ustack_start(const char *symfs)
{
	errno = ENOTSUP;
	return NULL;
}

void ustack_stop(struct ustack *us)
{
}

int ustack_events_error(const struct ustack *us)
{
	return 0;
}

void ustack_expect(struct ustack *us, pid_t pid)
{
}

void ustack_add(struct ustack *us, const struct lockmon_sample *sample,
		const uint8_t *bytes, size_t size)
{
}

bool ustack_find(struct ustack *us, uint32_t id, uint32_t *stack)
{
	*stack = 0;
	return true;
}

void ustack_flush(struct ustack *us)
{
}

size_t ustack_frames(struct ustack *us, uint32_t stack, const struct ustack_frame **frames)
{
	*frames = NULL;
	return 0;
}
