// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <linux/capability.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "ustack/serve.h"

#define MAX_MODULES	256
#define MAX_MEMORY	(4ULL << 30)
#define NOBODY		65534

/* Only names may take long: while any other question is open, nothing is unwound. */
int serve_cpu_seconds(enum reader_op op)
{
	return op == READ_NAMES || op == READ_SYMBOL ? 30 : 2;
}

/* A small compressed section can ask for any amount. */
static void limit_memory(void)
{
	unsigned long long page = sysconf(_SC_PAGESIZE), inherited = 0;
	unsigned long long allowed = sysconf(_SC_PHYS_PAGES) * page / 4;
	FILE *statm = fopen("/proc/self/statm", "re");
	struct rlimit limit;

	if (statm) {
		if (fscanf(statm, "%*u %*u %*u %*u %*u %llu", &inherited) != 1)
			inherited = 0;
		fclose(statm);
	}
	limit.rlim_max = inherited * page + (allowed < MAX_MEMORY ? allowed : MAX_MEMORY);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_DATA, &limit);
}

static bool drop_privilege(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (!geteuid() && !setgroups(0, NULL) && !setgid(NOBODY) && setuid(NOBODY))
		return false;
	/* After a restart, our memory holds samples: keep them from cores and debuggers. */
	return !syscall(SYS_capset, &header, none) && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_DUMPABLE, 0);
}

/* Leaves @socket as the only descriptor, number 0: a capture lives while any copy of its own. */
static bool confine(int socket)
{
	sigset_t blocked;

	/* A ^C ends the capture, which is when most of our work begins. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGPROF);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	signal(SIGPROF, SIG_DFL);
	prctl(PR_SET_NAME, "lockmon-elf");
	limit_memory();
	return !dup2(socket, 0) && !syscall(__NR_close_range, 1U, ~0U, 0) && drop_privilege();
}

/* This stands in for libdwfl's own search, which would ask debuginfod servers. */
static int give_debug_file(Dwfl_Module *dwfl, void **userdata, const char *name,
			   Dwarf_Addr base, const char *file, const char *link, GElf_Word crc,
			   char **found)
{
	struct module *module = *userdata;

	/* A second call is for the dwz file, which read_names() attaches. */
	if (module->gave_debug_file || module->files.fds[FILE_DEBUG] < 0)
		return -1;
	module->gave_debug_file = true;
	return dup(module->files.fds[FILE_DEBUG]);
}

static void open_module(struct module *module, const struct elf_files *files)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = give_debug_file };
	Dwfl *session = dwfl_begin(&callbacks);
	void **userdata;

	module->files = *files;
	module->dwfl = dwfl_report_elf(session, "", "", files->fds[FILE_MAIN], 0, true);
	dwfl_report_end(session, NULL, NULL);
	if (dwfl_module_info(module->dwfl, &userdata, NULL, NULL, NULL, NULL, NULL, NULL))
		*userdata = module;
}

/* Takes the descriptors in @files if they are new. */
static struct module *find_module(struct elf_files *files)
{
	static struct module modules[MAX_MODULES];
	static size_t count;

	for (size_t i = 0; i < count; i++)
		if (modules[i].files.serial == files->serial)
			return &modules[i];
	if (count == MAX_MODULES)
		_exit(EXIT_SUCCESS);
	open_module(&modules[count], files);
	memset(files->fds, -1, sizeof(files->fds));
	return &modules[count++];
}

/* Returns the size of the answer, or 0 if there is none. */
static size_t answer_question(struct reader_question *question, union reader_answer *answer)
{
	int fd = question->files.fds[FILE_MAIN];
	struct module *module;

	if (question->op == READ_FACTS)
		return read_facts(fd, &answer->facts) ? sizeof(answer->facts) : 0;
	if (question->op == READ_CRC)
		return read_crc(fd, &answer->crc) ? sizeof(answer->crc) : 0;
	module = find_module(&question->files);
	if (!module->dwfl)
		return 0;
	if (question->op == READ_RULE)
		return read_rule(module, question->address, &answer->rule) ?
		       sizeof(answer->rule) : 0;
	if (!read_names(module, question->address, question->op == READ_NAMES, &answer->names))
		return 0;
	return offsetof(struct address_names, text) + answer->names.text_size;
}

static bool receive_question(struct reader_question *question)
{
	struct iovec body = { question, sizeof(*question) };
	union passed_files control;
	struct msghdr message = {
		.msg_iov = &body, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};
	size_t size = 0;

	if (recvmsg(0, &message, 0) != sizeof(*question) || message.msg_flags & MSG_CTRUNC)
		return false;
	for (int i = 0; i < FILE_COUNT; i++) {
		if (question->files.fds[i] < 0)
			continue;
		memcpy(&question->files.fds[i], control.bytes + CMSG_LEN(size), sizeof(int));
		size += sizeof(int);
	}
	return true;
}

void serve(int socket)
{
	static union reader_answer answer;
	struct reader_question question;

	if (!confine(socket))
		_exit(EXIT_FAILURE);
	elf_version(EV_CURRENT);
	while (receive_question(&question)) {
		struct itimerval limit = { .it_value.tv_sec = serve_cpu_seconds(question.op) };
		size_t size;

		setitimer(ITIMER_PROF, &limit, NULL);
		size = answer_question(&question, &answer);
		for (int i = 0; i < FILE_COUNT; i++)
			if (question.files.fds[i] >= 0)
				close(question.files.fds[i]);
		/* An empty message would read as our death. No answer is one byte long. */
		if (send(0, &answer, size ? size : 1, MSG_NOSIGNAL) < 0)
			break;
	}
	_exit(EXIT_SUCCESS);
}
