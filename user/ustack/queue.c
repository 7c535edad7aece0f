// SPDX-License-Identifier: GPL-2.0
/* Implements ustack.h: the queue between the caller's thread and the unwinding thread. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ustack/symbolize.h"

/* How often events are read. A container's files can be opened only while its process lives. */
#define TICK		(5 * NSEC_PER_MSEC)
#define MAX_QUEUED	(64U << 20)
#define MAX_DSOS	4096
/* A flush gives up when no sample has been finished for this long. */
#define FLUSH_TIMEOUT	(6 * NSEC_PER_SEC)
/* Results are stored at the sample id modulo this prime, which covers many seconds of samples. */
#define RESULT_SLOTS	262139
#define PENDING		UINT32_MAX

/* A sample to unwind. Id 0 is from ustack_expect(), and only starts a scan of the mappings. */
struct unwind_job {
	struct unwind_job *next;
	struct lockmon_sample sample;
	size_t size;
	uint8_t bytes[];
};

struct job_queue {
	struct unwind_job *first;
	struct unwind_job **end;
};

struct unwind_result {
	uint32_t id;
	uint32_t stack;
};

struct ustack {
	/* Used only by the caller's thread. */
	pthread_t thread;
	int events_error;
	struct ustack_frame frames[MAX_FRAMES];

	/* @naming protects this worker and the locations' names. The unwinding thread only tries it. */
	pthread_mutex_t naming;
	struct elf_worker name_worker;

	/* Used only by the unwinding thread. */
	struct unwinder unwinder;
	struct job_queue taken;

	/* Protected by @lock, which is never held across a system call that may block. */
	pthread_mutex_t lock;
	pthread_cond_t work;
	pthread_cond_t idle;
	struct job_queue incoming;
	size_t queued_bytes;
	uint64_t progressed;
	bool flushing;
	bool stopping;
	const struct unwound_stack *stacks[MAX_STACKS + 1];
	struct unwind_result results[RESULT_SLOTS];
};

const char *ustack_unavailable(void)
{
	return NULL;
}

static void wait_until(struct ustack *us, pthread_cond_t *condition, uint64_t time)
{
	struct timespec deadline = monotonic_deadline(time);

	pthread_cond_timedwait(condition, &us->lock, &deadline);
}

static void finish_job(struct ustack *us, struct unwind_job *job, const struct unwound_stack *stack)
{
	struct unwind_result *result = &us->results[job->sample.id % RESULT_SLOTS];

	pthread_mutex_lock(&us->lock);
	if (stack)
		us->stacks[stack->number] = stack;
	if (result->id == job->sample.id)
		result->stack = stack ? stack->number : 0;
	us->queued_bytes -= sizeof(*job) + job->size;
	us->progressed = monotonic_now();
	if (!us->queued_bytes)
		pthread_cond_signal(&us->idle);
	pthread_mutex_unlock(&us->lock);
	free(job);
}

static void run_jobs(struct ustack *us)
{
	struct unwind_job **link = &us->taken.first;

	unwinder_catch_up(&us->unwinder);
	while (*link) {
		struct unwind_job *job = *link;
		const struct unwound_stack *stack;

		if (monotonic_now() > us->unwinder.processes.now + TICK)
			unwinder_catch_up(&us->unwinder);
		if (unwind_sample(&us->unwinder, &job->sample, job->bytes, job->size, &stack)) {
			*link = job->next;
			finish_job(us, job, stack);
		} else {
			link = &job->next;
		}
	}
	us->taken.end = link;
}

/* Closes one deleted file in each tick, as naming is slow and events must still be read. */
static void close_deleted_file(struct ustack *us)
{
	struct dso_cache *dsos = &us->unwinder.dsos;

	if (!dsos->expired || pthread_mutex_trylock(&us->naming))
		return;
	/* A worker keeps what it has read until it ends. The next request starts another. */
	if (symbolize_dso(&dsos->worker, dsos->expired))
		elf_worker_stop(&us->name_worker);
	dso_cache_close_expired(dsos);
	pthread_mutex_unlock(&us->naming);
	if (!dsos->expired)
		elf_worker_stop(&dsos->worker);
}

static void *run_thread(void *argument)
{
	struct ustack *us = argument;

	pthread_mutex_lock(&us->lock);
	while (!us->stopping) {
		*us->taken.end = us->incoming.first;
		us->incoming = (struct job_queue){ .end = &us->incoming.first };
		us->unwinder.processes.flushing = us->flushing;
		pthread_mutex_unlock(&us->lock);
		run_jobs(us);
		close_deleted_file(us);
		pthread_mutex_lock(&us->lock);
		if (!us->stopping && !(us->flushing && us->incoming.first))
			wait_until(us, &us->work, monotonic_now() + TICK);
	}
	pthread_mutex_unlock(&us->lock);
	return NULL;
}

void ustack_add(struct ustack *us, const struct lockmon_sample *sample,
		const uint8_t *bytes, size_t size)
{
	struct unwind_job *job = malloc(sizeof(*job) + size);

	if (!job)
		return;
	*job = (struct unwind_job){ .sample = *sample, .size = size };
	if (size)
		memcpy(job->bytes, bytes, size);
	pthread_mutex_lock(&us->lock);
	if (us->queued_bytes < MAX_QUEUED) {
		us->queued_bytes += sizeof(*job) + size;
		if (sample->id)
			us->results[sample->id % RESULT_SLOTS] =
				(struct unwind_result){ sample->id, PENDING };
		*us->incoming.end = job;
		us->incoming.end = &job->next;
		job = NULL;
	}
	pthread_mutex_unlock(&us->lock);
	free(job);
}

void ustack_expect(struct ustack *us, pid_t pid)
{
	struct lockmon_sample sample = { .time = monotonic_now(), .pid = pid };

	ustack_add(us, &sample, NULL, 0);
}

bool ustack_find(struct ustack *us, uint32_t id, uint32_t *stack)
{
	struct unwind_result result;

	pthread_mutex_lock(&us->lock);
	result = us->results[id % RESULT_SLOTS];
	pthread_mutex_unlock(&us->lock);
	*stack = result.id == id && result.stack != PENDING ? result.stack : 0;
	return result.id != id || result.stack != PENDING;
}

void ustack_flush(struct ustack *us)
{
	pthread_mutex_lock(&us->lock);
	us->flushing = true;
	us->progressed = monotonic_now();
	pthread_cond_signal(&us->work);
	while (us->queued_bytes && monotonic_now() < us->progressed + FLUSH_TIMEOUT)
		wait_until(us, &us->idle, us->progressed + FLUSH_TIMEOUT);
	for (size_t i = 0; us->queued_bytes && i < RESULT_SLOTS; i++)
		if (us->results[i].stack == PENDING)
			us->results[i].stack = 0;
	us->flushing = false;
	pthread_mutex_unlock(&us->lock);
}

size_t ustack_frames(struct ustack *us, uint32_t number, const struct ustack_frame **frames)
{
	const struct unwound_stack *stack;
	size_t count;

	pthread_mutex_lock(&us->lock);
	stack = number <= MAX_STACKS ? us->stacks[number] : NULL;
	pthread_mutex_unlock(&us->lock);
	*frames = us->frames;
	pthread_mutex_lock(&us->naming);
	count = stack ? symbolize_stack(&us->name_worker, stack, us->frames) : 0;
	pthread_mutex_unlock(&us->naming);
	return count;
}

int ustack_events_error(const struct ustack *us)
{
	return us->events_error;
}

/* Returns how many DSOs may be open at once, leaving half the descriptors for other uses. */
static unsigned int raise_file_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur /= 2 * FILE_COUNT;
	return limit.rlim_cur < MAX_DSOS ? limit.rlim_cur : MAX_DSOS;
}

static int start_thread(struct ustack *us)
{
	pthread_condattr_t monotonic;
	sigset_t all, before;
	int error;

	pthread_mutex_init(&us->lock, NULL);
	pthread_mutex_init(&us->naming, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&us->work, &monotonic);
	pthread_cond_init(&us->idle, &monotonic);
	pthread_condattr_destroy(&monotonic);

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&us->thread, NULL, run_thread, us);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

static void free_jobs(struct unwind_job *job)
{
	while (job) {
		struct unwind_job *next = job->next;

		free(job);
		job = next;
	}
}

static void destroy(struct ustack *us)
{
	elf_worker_stop(&us->name_worker);
	elf_worker_stop(&us->unwinder.dsos.worker);
	map_events_close(us->unwinder.events);
	unwinder_clear(&us->unwinder);
	if (us->unwinder.dsos.symfs >= 0)
		close(us->unwinder.dsos.symfs);
	free_jobs(us->taken.first);
	free_jobs(us->incoming.first);
	free(us);
}

static int set_up(struct ustack *us, const char *symfs)
{
	struct unwinder *unwinder = &us->unwinder;

	us->taken.end = &us->taken.first;
	us->incoming.end = &us->incoming.first;
	unwinder->dsos.symfs = symfs ? open(symfs, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	if (symfs && unwinder->dsos.symfs < 0)
		return errno;
	unwinder->dsos.limit = raise_file_limit();
	dso_cache_note_mounts(&unwinder->dsos);
	/* Fork the workers now, while our memory is small and no capture can be disturbed. */
	if (!elf_worker_start(&us->name_worker) || !elf_worker_start(&unwinder->dsos.worker))
		return errno;
	unwinder->events = map_events_open();
	us->events_error = unwinder->events ? 0 : errno;
	unwinder->processes.polled = !unwinder->events;
	return start_thread(us);
}

struct ustack *ustack_start(const char *symfs)
{
	struct ustack *us = calloc(1, sizeof(*us));
	int error = us ? set_up(us, symfs) : ENOMEM;

	if (!error)
		return us;
	if (us)
		destroy(us);
	errno = error;
	return NULL;
}

void ustack_stop(struct ustack *us)
{
	struct timespec deadline;

	if (!us)
		return;
	pthread_mutex_lock(&us->lock);
	us->stopping = true;
	pthread_cond_signal(&us->work);
	pthread_mutex_unlock(&us->lock);
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += 2;
	/* If the thread is stuck in a file system, leak its state: it may still use it. */
	if (pthread_timedjoin_np(us->thread, NULL, &deadline))
		pthread_detach(us->thread);
	else
		destroy(us);
}
