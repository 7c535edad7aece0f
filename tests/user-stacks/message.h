/* SPDX-License-Identifier: GPL-2.0 */
/* What subject sends to replay, which answers each with a byte. */
#ifndef MESSAGE_H
#define MESSAGE_H

#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

#include "uapi/lockmon.h"

#define SAMPLE_FD 3

struct message {
	struct lockmon_sample sample;
	uint64_t size;
	uint8_t bytes[LOCKMON_SAMPLE_BYTES];
};

#endif
