// SPDX-License-Identifier: GPL-2.0
#include "query/lock_terms.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/host.h"
#include "util/error.h"

static enum filter_site add_range(struct capture_spec *spec, uint64_t start, uint64_t size)
{
	if (spec->range_count == ARRAY_SIZE(spec->ranges))
		return SITE_TOOL;
	spec->ranges[spec->range_count++] = (struct lockmon_range){ start, start + size };
	return SITE_KERNEL;
}

static enum filter_site add_class(struct capture_spec *spec, const char *name)
{
	size_t size = strlen(name) + 1;

	if (size > sizeof(spec->classes) - spec->classes_size)
		return SITE_TOOL;
	memcpy(spec->classes + spec->classes_size, name, size);
	spec->classes_size += size;
	return SITE_KERNEL;
}

/* The module's list has the classes that it can filter by, then "", then the other classes. */
static enum filter_site find_class(const struct link_hello *hello, const char *name)
{
	enum filter_site site = SITE_KERNEL;

	for (size_t at = 0; at < hello->classes_size; at += strlen(hello->classes + at) + 1) {
		const char *class = hello->classes + at;

		if (!*class)
			site = SITE_TOOL;
		else if (!strcmp(class, name))
			return site;
	}
	return SITE_NONE;
}

/* Whether @term is a name that reports use, but that is not in the module's list of classes. */
static bool is_report_name(const char *term)
{
	return !strcmp(term, "rq_lock") || !strcmp(term, name_unknown) || !strcmp(term, name_other);
}

/* A small number is far more likely to be a mistake than an id. */
static bool is_id(uint64_t value)
{
	return !lock_is_address(value) && value > UINT32_MAX;
}

bool locks_want_ids(const struct string_list *terms, bool preferred)
{
	uint64_t value;

	for (size_t i = 0; i < terms->count; i++) {
		if (!lock_term_address(terms->items[i], &value))
			continue;
		if (lock_is_address(value))
			return false;
		preferred |= is_id(value);
	}
	return preferred;
}

static enum filter_site resolve_address(const struct session *session, const char *term,
					uint64_t address, struct capture_spec *spec)
{
	if (!session_has(session, LOCKMON_F_ADDRESSES))
		return is_id(address) ? SITE_TOOL :
		       fail("unknown lock '%s': kernel addresses are hidden here; give a name, or an id from --by address",
			    term);
	if (lock_is_address(address))
		return add_range(spec, address, 1);
	if (!is_id(address) || !session->link.wants_ids)
		return fail("unknown lock '%s': that is not a kernel address", term);
	/* It may be an address with a digit missing. */
	notice("'%s' is not a kernel address, so it is taken for a lock's id", term);
	return SITE_TOOL;
}

static enum filter_site resolve_cache(const char *term, struct capture_spec *spec)
{
	char *name = xstrdup(term);
	enum filter_site site;

	name[strcspn(name, "+?")] = '\0';
	if (host_check_cache(name + 1))
		site = SITE_NONE;
	else
		site = strchr(term, '+') ? SITE_TOOL : add_class(spec, name);
	free(name);
	return site;
}

static enum filter_site resolve_object(const struct session *session,
				       const struct ksym_match *object,
				       uint64_t offset, bool whole, struct capture_spec *spec)
{
	/* Without the object's address we cannot give the module a range, or work out its size. */
	if (!session_has(session, LOCKMON_F_ADDRESSES) || !object->address)
		return SITE_TOOL;
	if (offset >= object->size)
		return SITE_NONE;
	if (object->percpu)
		return SITE_TOOL;
	whole = whole && object->size > LOCKMON_TABLE_OBJECT;
	return add_range(spec, object->address + offset, whole ? object->size : 1);
}

/*
 * Resolves "symbol" or "symbol+0x10". With @tables, the name of a large object, such as a
 * hash table, means every lock in it.
 */
static enum filter_site resolve_symbol(struct session *session, const char *term, bool tables,
				       struct capture_spec *spec)
{
	char *name = xstrdup(term), *plus = strchr(name, '+');
	enum filter_site site = SITE_NONE;
	struct ksym_match *matches = NULL;
	uint64_t offset = 0;
	size_t count = 0;

	if (plus)
		*plus = '\0';
	if (!plus || lock_term_address(plus + 1, &offset))
		count = ksyms_find(&session->ksyms, name, &matches);
	for (size_t i = 0; i < count; i++) {
		enum filter_site one = resolve_object(session, &matches[i], offset, tables && !plus,
						      spec);

		site = MAX(site, one);
	}
	if (site == SITE_NONE && count)
		fail("unknown lock '%s': the object is not that large", term);
	else if (site == SITE_NONE)
		fail("unknown lock '%s'%s", term,
		     session_has(session, LOCKMON_F_DATA_SYMBOLS) || session->ksyms.file.count ?
		     "; 'lockmon dump --by lock' shows the names in use, and -S takes functions" :
		     "; this kernel has no symbols for static locks, but --vmlinux can supply them");
	else if (count && !matches->percpu &&
		 !session_has(session, LOCKMON_F_DATA_SYMBOLS | LOCKMON_F_ADDRESSES))
		site = fail("cannot find lock '%s': this kernel has no symbol for it, and hides addresses",
			    term);
	else if (count && matches->percpu && !matches->address)
		site = fail("cannot find lock '%s': it is per-CPU, and /proc/kallsyms hides its address; try --kallsyms System.map",
			    term);
	free(matches);
	free(name);
	return site;
}

static enum filter_site resolve_outer(struct session *session, const char *term,
				      struct capture_spec *spec)
{
	enum filter_site site = find_class(&session->link.hello, term);
	uint64_t address;

	if (site != SITE_NONE)
		return site == SITE_KERNEL ? add_class(spec, term) : site;
	if (is_report_name(term))
		return SITE_TOOL;
	if (*term == '&')
		return resolve_cache(term, spec);
	if (lock_term_address(term, &address))
		return resolve_address(session, term, address, spec);
	return resolve_symbol(session, term, true, spec);
}

/* Most inner spinlocks are named only after the wait, so the tool must filter by those. */
static enum filter_site resolve_term(struct session *session, const char *term,
				     struct capture_spec *spec)
{
	size_t length = lock_outer_length(term);
	struct capture_spec unused = {};
	enum filter_site site;
	char *outer;

	if (!term[length] || find_class(&session->link.hello, term) != SITE_NONE)
		return resolve_outer(session, term, spec);
	outer = xasprintf("%.*s", (int)length, term);
	site = resolve_outer(session, outer, &unused);
	free(outer);
	return site == SITE_NONE ? site : SITE_TOOL;
}

enum filter_site locks_resolve(struct session *session, const struct string_list *terms,
			       struct capture_spec *spec)
{
	enum filter_site all = terms->count > LOCKMON_MAX_TERMS ? SITE_TOOL : SITE_KERNEL;

	for (size_t i = 0; i < terms->count; i++) {
		enum filter_site site = resolve_term(session, terms->items[i], spec);

		if (site == SITE_NONE)
			return site;
		all = MAX(all, site);
	}
	if (all == SITE_TOOL) {
		spec->range_count = 0;
		spec->classes_size = 0;
	}
	return all;
}

static int resolve_delay(struct session *session, const struct delay *delay,
			 struct capture_spec *spec)
{
	const struct link_hello *hello = &session->link.hello;
	struct capture_spec found = {};
	enum filter_site site = SITE_TOOL;
	uint64_t address;

	if (lock_term_address(delay->lock, &address))
		site = resolve_address(session, delay->lock, address, &found);
	else if (*delay->lock != '&' && !is_report_name(delay->lock) &&
		 !delay->lock[lock_outer_length(delay->lock)] &&
		 find_class(hello, delay->lock) == SITE_NONE)
		site = resolve_symbol(session, delay->lock, false, &found);
	if (site == SITE_NONE)
		return -1;
	if (site == SITE_TOOL)
		return fail("-J needs a single lock, by its symbol or address, and '%s' can match many",
			    delay->lock);
	if (found.range_count > ARRAY_SIZE(spec->delays) - spec->delay_count)
		return fail("-J takes at most %d locks", LOCKMON_MAX_TERMS);
	for (size_t i = 0; i < found.range_count; i++)
		spec->delays[spec->delay_count++] =
			(struct lockmon_delay){ found.ranges[i].start, delay->ns };
	return 0;
}

int delays_resolve(struct session *session, const struct capture_settings *settings,
		   struct capture_spec *spec)
{
	if (settings->delay_count && !session_has(session, LOCKMON_F_ADDRESSES))
		return fail("-J needs kernel addresses, which are hidden here by kptr_restrict, lockdown or the lack of CAP_SYSLOG");
	for (size_t i = 0; i < settings->delay_count; i++)
		if (resolve_delay(session, &settings->delays[i], spec))
			return -1;
	return 0;
}
