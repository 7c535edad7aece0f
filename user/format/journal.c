// SPDX-License-Identifier: GPL-2.0
#include "format/journal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <unistd.h>

#include "format/stalls.h"
#include "model/type.h"
#include "util/clock.h"
#include "util/error.h"

#define MESSAGE_ID	"6f1c0b7d52e94a3c8d0e7a41b9c25f68"
/* An entry may be sent each second, and this many may be saved up. */
#define BURST		20
/* The last few of those are kept for long stalls that have a culprit. */
#define RESERVED	5

static const struct sockaddr_un journal = { AF_UNIX, "/run/systemd/journal/socket" };

/* Names are sanitized, so no value has a newline that could begin another field. */
static void put_field(FILE *out, const char *name, const char *value)
{
	if (value && value != name_unknown)
		fprintf(out, "LOCKMON_%s=%s\n", name, value);
}

static void put_number(FILE *out, const char *name, uint64_t value)
{
	fprintf(out, "LOCKMON_%s=%" PRIu64 "\n", name, value);
}

static void put_stack(FILE *out, const char *prefix, const struct stack *stack)
{
	fprintf(out, "LOCKMON_%sSTACK=", prefix);
	for (size_t i = 0; i < stack->depth; i++)
		fprintf(out, "%s%s", i ? " < " : "", stack->frames[i]->text);
	fputc('\n', out);
}

/* @role is "HOLDER" or "CULPRIT". */
static void put_holder(FILE *out, const char *role, const struct row_key *key,
		       const struct view_spec *spec)
{
	char prefix[TEXT_SIZE];

	if (key->holder.kind != LOCKMON_ACTOR_TASK)
		return;
	snprintf(prefix, sizeof(prefix), "%s_", role);
	put_field(out, role, key->holder.name);
	fprintf(out, "LOCKMON_%sTID=%" PRIu32 "\n", prefix, key->holder.id);
	fprintf(out, "LOCKMON_%sPROBABLE=%d\n", prefix, key->holder.probable);
	fprintf(out, "LOCKMON_%sCGROUP=%s\n", prefix, key->holder_cgroup);
	fprintf(out, "LOCKMON_%sSTATE=%s\n", prefix, key->holder_state);
	put_stack(out, prefix, view_stack(spec, key->holder_stack));
}

static void put_entry(FILE *out, const struct stall *stall, const struct view_spec *spec,
		      uint64_t suppressed)
{
	const struct row_key *key = &stall->longest.key;
	char *summary = stall_summary(stall), text[TEXT_SIZE];

	fprintf(out, "MESSAGE=Stall of %s%s, %" PRIu64 " waiting: %s",
		text_duration(text, stall->duration), stall->ongoing ? " so far" : "", stall->waiters,
		summary);
	if (suppressed)
		fprintf(out, " (%" PRIu64 " more since the last entry)", suppressed);
	fprintf(out, "\nMESSAGE_ID=" MESSAGE_ID "\nPRIORITY=%d\nSYSLOG_IDENTIFIER=lockmon\n",
		LOG_WARNING);
	put_field(out, "STARTED", text_timestamp(text, stall->began));
	put_number(out, "DURATION_NS", stall->duration);
	put_number(out, "ONGOING", stall->ongoing);
	put_number(out, "DEADLOCK", stall->deadlock);
	put_number(out, "WAITERS", stall->waiters);
	put_number(out, "SUPPRESSED", suppressed);
	put_field(out, "TYPE", type_name(key->type));
	put_field(out, "LOCK", type_is_blocked(key->type) ? NULL : key->lock);
	put_field(out, "OBJECT", stall->longest.object);
	put_field(out, "TASK", key->task.name);
	put_number(out, "TID", key->task.id);
	put_field(out, "CGROUP", key->cgroup);
	put_stack(out, "", view_stack(spec, key->stack));
	put_holder(out, "HOLDER", key, spec);
	put_holder(out, "CULPRIT", &stall->culprit.key, spec);
	free(summary);
}

static int send_entry(const struct stall *stall, const struct view_spec *spec, uint64_t suppressed)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), err = 0;
	size_t size;
	char *text;
	FILE *out = xmemstream(&text, &size);

	put_entry(out, stall, spec, suppressed);
	fclose(out);
	if (fd < 0 || sendto(fd, text, size, 0, (const struct sockaddr *)&journal, sizeof(journal)) < 0)
		err = fail("cannot write to the journal at %s: %m", journal.sun_path);
	if (fd >= 0)
		close(fd);
	free(text);
	return err;
}

int journal_send_stalls(const struct snapshot *snapshot, const struct view_spec *spec)
{
	static uint64_t paid_until, suppressed;
	uint64_t now = monotonic_now();

	suppressed += snapshot->stalls.dropped;
	paid_until = MAX(paid_until, now);
	for (size_t i = 0; i < snapshot->stalls.count; i++) {
		const struct stall *stall = &snapshot->stalls.items[i];
		uint64_t credit = BURST - (stall_is_long(stall) && stall_has_culprit(stall) ? 0 : RESERVED);

		if (paid_until >= now + credit * NSEC_PER_SEC) {
			suppressed++;
			continue;
		}
		if (send_entry(stall, spec, suppressed))
			return -1;
		paid_until += NSEC_PER_SEC;
		suppressed = 0;
	}
	return 0;
}
