// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/type.h"
#include "util/parse.h"
#include "util/text.h"

struct type_info {
	const char *name;
	const char *family;
	const char *alias;	/* another spelling of the family */
};

static const struct type_info type_infos[LOCKMON_TYPE_COUNT] = {
	[LOCKMON_TYPE_SPINLOCK]		= { "spinlock", "spinlock", NULL },
	[LOCKMON_TYPE_RWLOCK_READ]	= { "rwlock:R", "rwlock", NULL },
	[LOCKMON_TYPE_RWLOCK_WRITE]	= { "rwlock:W", "rwlock", NULL },
	[LOCKMON_TYPE_MUTEX]		= { "mutex", "mutex", NULL },
	[LOCKMON_TYPE_RWSEM_READ]	= { "rwsem:R", "rwsem", NULL },
	[LOCKMON_TYPE_RWSEM_WRITE]	= { "rwsem:W", "rwsem", NULL },
	[LOCKMON_TYPE_SEMAPHORE]	= { "semaphore", "semaphore", NULL },
	[LOCKMON_TYPE_RT_MUTEX]		= { "rt-mutex", "rt-mutex", "rtmutex" },
	[LOCKMON_TYPE_RWLOCK_RT_READ]	= { "rwlock-rt:R", "rwlock-rt", NULL },
	[LOCKMON_TYPE_RWLOCK_RT_WRITE]	= { "rwlock-rt:W", "rwlock-rt", NULL },
	[LOCKMON_TYPE_PCPU_SEM_READ]	= { "pcpu-sem:R", "percpu-rwsem", "pcpu-sem" },
	[LOCKMON_TYPE_PCPU_SEM_WRITE]	= { "pcpu-sem:W", "percpu-rwsem", "pcpu-sem" },
	[LOCKMON_TYPE_UNKNOWN]		= { "unknown", "unknown", NULL },
	[LOCKMON_TYPE_SOCKET]		= { "socket", "socket", NULL },
	[LOCKMON_TYPE_VMA]		= { "vma", "vma", NULL },
	[LOCKMON_TYPE_BLOCKED_MISC]	= { "blocked:misc", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_FOLIO]	= { "blocked:folio", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_WRITEBACK] = { "blocked:writeback", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_BUFFER]	= { "blocked:buffer", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_JOURNAL]	= { "blocked:journal", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_IO]	= { "blocked:io", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_RCU]	= { "blocked:rcu", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_THROTTLE]	= { "blocked:throttle", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_WORK]	= { "blocked:work", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_REMOTE]	= { "blocked:remote", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_TIMER]	= { "blocked:timer", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_VFORK]	= { "blocked:vfork", "blocked", NULL },
	[LOCKMON_TYPE_BLOCKED_FROZEN]	= { "blocked:frozen", "blocked", NULL },
};

const char *type_name(enum lockmon_type type)
{
	return type_infos[type].name;
}

static enum lockmon_type first_type(uint32_t types)
{
	return types ? (enum lockmon_type)__builtin_ctz(types) : LOCKMON_TYPE_UNKNOWN;
}

static uint32_t family_of(enum lockmon_type type)
{
	uint32_t types = 0;

	for (unsigned int other = 0; other < LOCKMON_TYPE_COUNT; other++) {
		if (!strcmp(type_infos[other].family, type_infos[type].family))
			types |= BIT(other);
	}
	return types;
}

const char *types_family(uint32_t types)
{
	enum lockmon_type type = first_type(types);

	return types & ~family_of(type) ? "mixed" : type_infos[type].family;
}

const char *types_name(uint32_t types)
{
	return types & (types - 1) ? types_family(types) : type_name(first_type(types));
}

const char *types_list(char buffer[TYPES_TEXT_SIZE], uint32_t types)
{
	char *end = buffer;

	*end = '\0';
	for (types &= TYPES_ALL; types;) {
		uint32_t related = family_of(first_type(types));

		if (related & ~types)
			related = BIT(first_type(types));
		end = stpcpy(stpcpy(end, end == buffer ? "" : ", "), types_name(related));
		types &= ~related;
	}
	return buffer;
}

uint32_t types_named(const char *name)
{
	uint32_t types = 0;

	if (keyword_is(name, "all"))
		return TYPES_ALL;
	if (keyword_is(name, "locks"))
		return TYPES_LOCKS;
	for (unsigned int type = 0; type < LOCKMON_TYPE_COUNT; type++) {
		const struct type_info *info = &type_infos[type];

		if (keyword_is(name, info->name) || keyword_is(name, info->family) ||
		    (info->alias && keyword_is(name, info->alias)))
			types |= BIT(type);
	}
	return types;
}
