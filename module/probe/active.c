// SPDX-License-Identifier: GPL-2.0
#include "probe/active.h"

struct hlist_head lm_active_states __read_mostly;
bool lm_active_is_filtered __read_mostly;
struct lm_probe_state *lm_active_fast_path __read_mostly;
bool lm_active_watches_locks __read_mostly;
