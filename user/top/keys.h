/* SPDX-License-Identifier: GPL-2.0 */
/* What each key does. */
#ifndef LOCKMON_TOP_KEYS_H
#define LOCKMON_TOP_KEYS_H

#include "top/state.h"

enum reaction {
	REACTION_DRAW,
	REACTION_UPDATE,	/* call top_update() before the next key */
	REACTION_QUIT,
};

/* @key is a byte or an enum press. */
enum reaction top_press(struct top *top, int key);

#endif
