// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/random.h>

#include "capture/budget.h"
#include "capture/capture.h"
#include "control/filter.h"
#include "control/follow.h"
#include "control/state.h"
#include "naming/cgroup.h"
#include "util/memory.h"

/* Guards the two lists. It is a spinlock, as closing any generic netlink socket takes it. */
static DEFINE_SPINLOCK(list_lock);
static LIST_HEAD(running);
static LIST_HEAD(stopped);
/* Serialises starts, so that what check_can_start() found stays true. */
static DEFINE_MUTEX(start_mutex);

static void free_capture(struct lm_capture *capture)
{
	lm_watchdog_free(&capture->watchdog);
	lm_fold_free(&capture->fold);
	lm_probe_state_free(&capture->state);
	if (IS_ENABLED(CONFIG_CGROUPS) && capture->uses_cgroups)
		lm_cgroups_put();
	kvfree(capture);
}

static void destroy(struct kref *references)
{
	struct lm_capture *capture = container_of(references, struct lm_capture, references);

	lm_detach(&capture->attachment);
	free_capture(capture);
}

void lm_capture_put(struct lm_capture *capture)
{
	kref_put(&capture->references, destroy);
}

static void reap(struct work_struct *work)
{
	struct lm_capture *capture, *next;
	LIST_HEAD(captures);

	spin_lock(&list_lock);
	list_splice_init(&stopped, &captures);
	spin_unlock(&list_lock);
	list_for_each_entry_safe(capture, next, &captures, node)
		lm_capture_put(capture);
}

static DECLARE_WORK(reaper, reap);

static struct lm_capture *find(const struct lm_capture_id *id)
{
	struct lm_capture *capture;

	lockdep_assert_held(&list_lock);
	list_for_each_entry(capture, &running, node)
		if (!strcmp(capture->id.name, id->name) && capture->id.net == id->net &&
		    capture->id.portid == id->portid)
			return capture;
	return NULL;
}

struct lm_capture *lm_capture_get(const struct lm_capture_id *id)
{
	struct lm_capture *capture;

	spin_lock(&list_lock);
	capture = find(id);
	if (capture)
		kref_get(&capture->references);
	spin_unlock(&list_lock);
	return capture;
}

unsigned int lm_capture_get_all(struct lm_capture *captures[LOCKMON_MAX_CAPTURES])
{
	struct lm_capture *capture;
	unsigned int count = 0;

	spin_lock(&list_lock);
	list_for_each_entry(capture, &running, node) {
		kref_get(&capture->references);
		captures[count++] = capture;
	}
	spin_unlock(&list_lock);
	return count;
}

bool lm_capture_stop(const struct lm_capture_id *id)
{
	struct lm_capture *capture;

	spin_lock(&list_lock);
	capture = find(id);
	if (capture) {
		list_move(&capture->node, &stopped);
		queue_work(system_long_wq, &reaper);
	}
	spin_unlock(&list_lock);
	if (capture && id->name[0])
		flush_work(&reaper);
	return capture;
}

static int check_can_start(const struct lm_capture_id *id, const char **why)
{
	struct lm_capture *capture;
	unsigned int count = 0;
	int err = 0;

	spin_lock(&list_lock);
	list_for_each_entry(capture, &running, node)
		count++;
	if (find(id)) {
		*why = id->name[0] ? "a capture of that name is already running" :
				     "this socket already has a capture";
		err = -EEXIST;
	} else if (count == LOCKMON_MAX_CAPTURES) {
		*why = __stringify(LOCKMON_MAX_CAPTURES)
		       " captures are already running, which is the limit; stop one first";
		err = -EBUSY;
	}
	spin_unlock(&list_lock);
	return err;
}

static void configure(struct lm_capture *capture, const struct lm_capture_config *config)
{
	struct lm_probe_state *state = &capture->state;

	kref_init(&capture->references);
	capture->id = config->id;
	capture->random_id = get_random_u64();
	capture->starter = current->tgid;
	capture->note_size = config->note_size;
	memcpy(capture->note, config->note, config->note_size);

	capture->attachment.state = state;
	capture->attachment.mode = config->probe;

	state->filter = config->filter;
	state->delays = config->delays;
	state->dims = config->dims;
	state->depth = config->dims & LOCKMON_DIM_STACK ? config->depth : LM_NAMING_DEPTH;
	state->lock_depth = state->depth;
	if (!config->filter->events_only && config->filter->types & LOCKMON_SLEEP_TYPES)
		state->depth = max_t(unsigned int, state->depth, LM_SLEEP_DEPTH);
	/* Any namespace may read a named capture, so it keeps global ids to translate from. */
	state->ns = get_pid_ns(lm_capture_is_named(capture) ? &init_pid_ns :
				  task_active_pid_ns(current));
}

static int launch(struct lm_capture *capture, const struct lm_capture_config *config,
		  const char **why)
{
	struct lm_store_limits limits;
	int err;

	/* A capture that is being stopped may still hold memory. */
	flush_work(&reaper);
	err = check_can_start(&config->id, why);
	if (err)
		return err;
	capture->memory = lm_budget_plan(&capture->state, lm_sources_size(&capture->state, config->probe),
					 config->rows, !lm_capture_is_named(capture), &limits);
	if ((capture->memory + num_online_cpus() * capture->state.table_size) / PAGE_SIZE >
	    si_mem_available() / 2) {
		*why = "the capture would need too much memory (limit: half of what is available)";
		return -ENOMEM;
	}
	capture->uses_cgroups = !IS_ENABLED(CONFIG_CGROUPS) || !lm_cgroups_get();
	err = !capture->uses_cgroups ? -ENOMEM : lm_probe_state_init(&capture->state) ?:
	      lm_fold_init(&capture->fold, &capture->state, limits, lm_capture_is_named(capture)) ?:
	      lm_watchdog_init(&capture->watchdog, &capture->state, config->threshold) ?:
	      lm_attach(&capture->attachment, config->retest, why);
	if (err)
		return err;
	err = lm_follow_cgroups(capture->state.filter);
	if (err) {
		*why = err == -ENOENT ? "no such cgroup" : NULL;
		lm_detach(&capture->attachment);
		return err;
	}

	capture->started = ktime_get_ns();
	kref_get(&capture->references);
	spin_lock(&list_lock);
	list_add_tail(&capture->node, &running);
	spin_unlock(&list_lock);
	return 0;
}

struct lm_capture *lm_capture_start(const struct lm_capture_config *config, const char **why)
{
	struct lm_capture *capture = kvzalloc(struct_size(capture, note, config->note_size),
					      GFP_KERNEL | __GFP_NOWARN);
	int err;

	if (!capture) {
		lm_filter_free(config->filter);
		kfree(config->delays);
		return ERR_PTR(-ENOMEM);
	}
	configure(capture, config);
	mutex_lock(&start_mutex);
	err = launch(capture, config, why);
	mutex_unlock(&start_mutex);
	if (!err)
		return capture;
	free_capture(capture);
	return ERR_PTR(err);
}

void lm_captures_await_start(void)
{
	mutex_lock(&start_mutex);
	mutex_unlock(&start_mutex);
}

void lm_captures_stop_all(void)
{
	spin_lock(&list_lock);
	list_splice_init(&running, &stopped);
	spin_unlock(&list_lock);
	cancel_work_sync(&reaper);
	reap(&reaper);
}

void lm_captures_exit(void)
{
	lm_sources_exit();
	lm_fold_module_exit();
	lm_watchdog_module_exit();
}
