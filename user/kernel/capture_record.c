// SPDX-License-Identifier: GPL-2.0
#include "kernel/capture_record.h"

#include <stdio.h>
#include <string.h>

#include <linux/genetlink.h>

#include "kernel/attrs.h"
#include "model/dim.h"
#include "model/intern.h"
#include "model/type.h"

static void get_lost(struct attrs *attrs, struct capture_info *info)
{
	size_t count;
	const unsigned char *bytes = attrs_array(attrs, LOCKMON_C_LOST, sizeof(uint64_t), &count);

	for (size_t reason = 0; reason < count; reason++) {
		uint64_t lost;

		memcpy(&lost, bytes + reason * sizeof(lost), sizeof(lost));
		if (reason < LOCKMON_LOST_COUNT)
			info->lost[reason] = MIN(lost, TALLY_MAX);
		else if (lost)
			skipped_add(&info->skipped, "waits lost for reason %zu", reason);
	}
}

static void get_unmatched(struct attrs *attrs, struct unmatched *unmatched)
{
	const char *names[FOLLOWED_COUNT] = {
		[FOLLOWED_CGROUP] = attrs_string(attrs, LOCKMON_C_NO_CGROUP),
		[FOLLOWED_LOCK] = attrs_string(attrs, LOCKMON_C_NO_LOCK),
		[FOLLOWED_TASK] = attrs->of[LOCKMON_C_NO_TASK] ? "" : NULL,
	};

	for (unsigned int i = 0; i < FOLLOWED_COUNT; i++) {
		if (!names[i])
			continue;
		unmatched->filters |= BIT(i);
		snprintf(unmatched->names[i], sizeof(unmatched->names[i]), "%s", intern(names[i]));
	}
}

static void get_info(struct attrs *attrs, struct capture_info *info)
{
	uint64_t dims = attrs_u64(attrs, LOCKMON_C_DIMS);

	*info = (struct capture_info){
		.id = attrs_u64(attrs, LOCKMON_C_ID),
		.started = attrs_u64(attrs, LOCKMON_C_STARTED),
		.now = attrs_u64(attrs, LOCKMON_C_NOW),
		.min_wait = attrs_u64(attrs, LOCKMON_C_MIN_WAIT),
		.memory = attrs_u64(attrs, LOCKMON_C_MEMORY),
		.stalls = MIN(attrs_u64(attrs, LOCKMON_C_STALLS), TALLY_MAX),
		.detail_lost = attrs_u64(attrs, LOCKMON_C_DETAIL_LOST),
		.dims = dims_from_protocol(dims),
		.depth = attrs_u32(attrs, LOCKMON_C_DEPTH),
		.rows = attrs_u32(attrs, LOCKMON_C_ROWS),
		.max_rows = attrs_u32(attrs, LOCKMON_C_MAX_ROWS),
		.covered = attrs_u64(attrs, LOCKMON_C_COVERED) & TYPES_ALL,
		.by_kprobe = attrs_u64(attrs, LOCKMON_C_BY_KPROBE) & TYPES_ALL,
		.by_scheduler = attrs_u64(attrs, LOCKMON_C_BY_SCHEDULER) & TYPES_ALL,
		.unverified = attrs_u64(attrs, LOCKMON_C_UNVERIFIED) & TYPES_ALL,
		.testing = attrs->of[LOCKMON_C_TESTING],
		.sampled = attrs_u64(attrs, LOCKMON_C_SAMPLED) & TYPES_ALL,
		.features = attrs_u32(attrs, LOCKMON_C_FEATURES),
		.owner_pid = attrs_u32(attrs, LOCKMON_C_OWNER_PID),
	};
	get_lost(attrs, info);
	get_unmatched(attrs, &info->unmatched);
	attrs_report(&info->skipped, attrs, LOCKMON_C_COUNT, "capture field");
	for (dims &= ~(uint64_t)LOCKMON_DIM_ALL; dims; dims &= dims - 1)
		skipped_add(&info->skipped, "dimension %u", lockmon_dim_attr(dims));
}

const char *decode_capture(struct capture *capture, const struct nlmsghdr *message)
{
	const struct capture_info *info = &capture->info;
	const unsigned char *note;
	struct attrs attrs;
	const char *name;

	*capture = (struct capture){};
	attrs_of_message(&attrs, message, GENL_HDRLEN);
	if (attrs.bad || !attrs.of[LOCKMON_A_CAPTURE])
		return "the module did not describe its capture";

	attrs_of_nest(&attrs, attrs.of[LOCKMON_A_CAPTURE]);
	name = attrs_string(&attrs, LOCKMON_C_NAME);
	note = attrs_array(&attrs, LOCKMON_C_NOTE, 1, &capture->note_size);
	get_info(&attrs, &capture->info);
	if (attrs.bad || !attrs.of[LOCKMON_C_NOW] || (name && strlen(name) >= LOCKMON_MAX_NAME) ||
	    capture->note_size > LOCKMON_MAX_NOTE || info->now < info->started ||
	    info->now > TALLY_MAX) {
		*capture = (struct capture){};
		return MALFORMED("capture");
	}
	if (name)
		memcpy(capture->name, name, strlen(name));
	if (note)
		memcpy(capture->note, note, capture->note_size);
	return NULL;
}
