// SPDX-License-Identifier: GPL-2.0
#include "probe/profile.h"

/* Returns the heaviest part in @state or, if there is none, the heaviest of all. */
static unsigned int most_similar(const struct lm_profile *profile, u8 state)
{
	unsigned int best = 0, i;

	for (i = 1; i < profile->count; i++) {
		int closer = (profile->parts[i].activity.state == state) -
			     (profile->parts[best].activity.state == state);

		if (closer > 0 || (!closer && profile->parts[i].weight > profile->parts[best].weight))
			best = i;
	}
	return best;
}

void lm_profile_add(struct lm_profile *profile, const struct lm_activity *activity, u64 ns)
{
	/* The sum of many such weights still fits. */
	u32 weight = clamp_t(u64, ns / NSEC_PER_USEC, 1, U32_MAX / 32);
	unsigned int lightest = 0, i;
	u8 state = activity->state;

	for (i = 0; i < profile->count; i++) {
		if (lm_activity_equal(&profile->parts[i].activity, activity)) {
			profile->parts[i].weight += weight;
			return;
		}
		if (profile->parts[i].weight < profile->parts[lightest].weight)
			lightest = i;
	}
	if (i < LM_PROFILE_PARTS) {
		profile->parts[i].weight = weight;
		profile->parts[profile->count++].activity = *activity;
		return;
	}
	if (profile->parts[lightest].weight < weight) {
		swap(profile->parts[lightest].weight, weight);
		state = profile->parts[lightest].activity.state;
		profile->parts[lightest].activity = *activity;
	}
	profile->parts[most_similar(profile, state)].weight += weight;
}
