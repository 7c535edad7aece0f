// SPDX-License-Identifier: GPL-2.0
/* subject STEP...: samples its own registers and stack, as the module would. */
#include <dlfcn.h>
#include <errno.h>
#include <error.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>

#include "message.h"

#ifdef NO_PLUGINS
#define dlopen(...) NULL
#endif

#define FRAME		__attribute__((noipa))
/* Put this after a call to stop it from becoming a tail call. */
#define STAY()		({ __asm__ volatile("" ::: "memory"); })

static struct message message;

static void save_registers(__u64 *regs, const mcontext_t *context)
{
#ifdef __x86_64__
	static const int order[] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};

	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++)
		regs[i] = context->gregs[order[i]];
#define SP 7
#else
	memcpy(regs, context->regs, sizeof(context->regs));
	regs[31] = context->sp;
	regs[32] = context->pc;
#define SP 31
#endif
}

static FRAME void sample(void)
{
	struct iovec to, from;
	struct timespec now;
	ucontext_t context;
	char answer;

	/* cppcheck-suppress getcontextCalled */
	getcontext(&context);
	save_registers(message.sample.regs, &context.uc_mcontext);
	to = (struct iovec){ message.bytes, sizeof(message.bytes) };
	from = (struct iovec){ (char *)message.sample.regs[SP], sizeof(message.bytes) };
	message.size = process_vm_readv(gettid(), &to, 1, &from, 1, 0);
	clock_gettime(CLOCK_MONOTONIC, &now);
	message.sample.time = now.tv_sec * 1000000000ULL + now.tv_nsec;
	message.sample.pid = getpid();
	message.sample.tid = gettid();
	if (message.size > sizeof(message.bytes) ||
	    send(SAMPLE_FD, &message, sizeof(message), 0) < 0 || read(SAMPLE_FD, &answer, 1) != 1)
		error(1, errno, "replay does not answer");
}

static inline __attribute__((always_inline)) void folded(void)
{
	sample();	/* line of folded */
	STAY();
}

static FRAME void middle(void)
{
	folded();	/* line of middle */
	STAY();
}

static FRAME void *thread_body(void *unused)
{
	middle();
	return unused;
}

static FRAME void *orphan_body(void *first)
{
	pthread_join((pthread_t)first, NULL);
	middle();
	exit(0);
}

static FRAME void handler(int number)
{
	middle();
	STAY();
}

/* Its caller's frame is found by way of a register, and a load from the stack. */
static FRAME void realigned(size_t size)
{
	char aligned[64] __attribute__((aligned(64))), sized[size];

	__asm__ volatile("" :: "r"(aligned), "r"(sized));
	middle();
	STAY();
}

static FRAME void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		middle();
	STAY();
}

static FRAME void huge_frame(void)
{
	char ballast[2 * LOCKMON_SAMPLE_BYTES];

	middle();
	__asm__ volatile("" :: "r"(ballast));
}

static FRAME void through_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*enter)(void (*callback)(void)) = plugin ? dlsym(plugin, "enter") : NULL;

	if (!enter)
		error(1, 0, "%s", dlerror());
	else
		enter(middle);
	dlclose(plugin);
}

static void in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, thread_body, NULL);
	pthread_join(thread, NULL);
}

static void after_first_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, orphan_body, (char *)pthread_self());
	pthread_exit(NULL);
}

static FRAME void in_child(void)
{
	if (!fork()) {
		middle();
		_exit(0);
	}
	wait(NULL);
}

/* Makes more mapping events than the rings hold, while replay cannot read them. */
static void flood(void)
{
	kill(getppid(), SIGSTOP);
	for (int i = 0; i < 50000; i++)
		munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
}

/* Gives replay time to notice that it has lost events. */
static void resume(void)
{
	kill(getppid(), SIGCONT);
	usleep(500000);
}

int main(int argc, char **argv)
{
	signal(SIGUSR1, handler);
	for (char **step = argv + 1; *step; step++) {
		if (!strcmp(*step, "plain"))
			middle();
		else if (!strcmp(*step, "thread"))
			in_thread();
		else if (!strcmp(*step, "orphan"))
			after_first_thread();
		else if (!strcmp(*step, "fork"))
			in_child();
		else if (!strcmp(*step, "signal"))
			raise(SIGUSR1);
		else if (!strcmp(*step, "realigned"))
			realigned(argc);
		else if (!strcmp(*step, "deep"))
			recurse(200);
		else if (!strcmp(*step, "huge"))
			huge_frame();
		else if (!strcmp(*step, "plugin"))
			through_plugin(*++step);
		else if (!strcmp(*step, "flood"))
			flood();
		else if (!strcmp(*step, "resume"))
			resume();
		else if (!strcmp(*step, "exec"))
			return execv(step[1], step + 1);
		else if (strcmp(*step, "sh") || system(*++step))
			error(1, 0, "step '%s' failed", *step);
	}
	return 0;
}
