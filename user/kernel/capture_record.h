/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the record that describes a capture, in the way that decode.h describes. */
#ifndef LOCKMON_KERNEL_CAPTURE_RECORD_H
#define LOCKMON_KERNEL_CAPTURE_RECORD_H

#include <libmnl/libmnl.h>

#include "model/capture_info.h"

/* A CAPTURE record. @note is opaque to the module: see saved_filters.h. */
struct capture {
	char name[LOCKMON_MAX_NAME];	/* empty if temporary */
	struct capture_info info;
	char note[LOCKMON_MAX_NOTE];
	size_t note_size;
};

/* Returns NULL on success, or a static string that says what is wrong with @message. */
const char *decode_capture(struct capture *capture, const struct nlmsghdr *message);

#endif
