// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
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

#include "ustack/elf_worker_main.h"

#define MAX_MODULES	256
#define MAX_MEMORY	(4ULL << 30)
#define NOBODY		65534

/* Name look-ups may be slow. The other requests get less time, because they block unwinding. */
int elf_op_cpu_seconds(enum elf_op op)
{
	return op == READ_NAMES || op == READ_SYMBOL ? 30 : 2;
}

/* A small compressed section can expand to any size, so cap the memory. */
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

	/* Root owns most files even with no capabilities, so it must never be the one to parse. */
	if (!geteuid() && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		return false;
	/*
	 * A worker forked during a capture has stack samples in its memory, so forbid
	 * core dumps and ptrace.
	 */
	return !syscall(SYS_capset, &header, none) && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_DUMPABLE, 0);
}

/* Closes every descriptor but 0. close_range() would need Linux 5.9. */
static bool close_others(void)
{
	struct dirent **entries;
	int count = scandir("/proc/self/fd", &entries, NULL, alphasort);

	if (count < 0)
		return false;
	while (count--) {
		if (atoi(entries[count]->d_name))
			close(atoi(entries[count]->d_name));
		free(entries[count]);
	}
	free(entries);
	return true;
}

/*
 * Moves @socket to descriptor 0, closes all others and drops privileges. A copy of the
 * netlink socket left open here would keep a temporary capture running.
 */
static bool confine(int socket)
{
	sigset_t blocked;

	/* Block signals. ^C ends the capture, and most of our work comes after that. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGPROF);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	signal(SIGPROF, SIG_DFL);
	prctl(PR_SET_NAME, "lockmon-elf");
	limit_memory();
	return !dup2(socket, 0) && close_others() && drop_privilege();
}

/* Replaces libdwfl's own search for debug files, which would contact debuginfod servers. */
static int give_debug_file(Dwfl_Module *dwfl, void **userdata, const char *name,
			   Dwarf_Addr base, const char *file, const char *link, GElf_Word crc,
			   char **found)
{
	struct elf_module *module = *userdata;

	/* A second call is for the dwz file, which elf_read_names() attaches. */
	if (module->gave_debug_file || module->files.fds[FILE_DEBUG] < 0)
		return -1;
	module->gave_debug_file = true;
	return dup(module->files.fds[FILE_DEBUG]);
}

static void open_module(struct elf_module *module, const struct elf_files *files)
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

/* Returns the cached module for @files. A new one takes ownership of their descriptors. */
static struct elf_module *find_module(struct elf_files *files)
{
	static struct elf_module modules[MAX_MODULES];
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

/* Returns the size of the reply, or 0 if there is none. */
static size_t handle_request(struct elf_request *request, union elf_reply *reply)
{
	int fd = request->files.fds[FILE_MAIN];
	struct elf_module *module;

	if (request->op == READ_INFO)
		return elf_read_info(fd, &reply->info) ? sizeof(reply->info) : 0;
	if (request->op == READ_CRC)
		return elf_read_crc(fd, &reply->crc) ? sizeof(reply->crc) : 0;
	module = find_module(&request->files);
	if (!module->dwfl)
		return 0;
	if (request->op == READ_RULE)
		return elf_read_rule(module, request->address, &reply->rule) ?
		       sizeof(reply->rule) : 0;
	if (!elf_read_names(module, request->address, request->op == READ_NAMES, &reply->names))
		return 0;
	return offsetof(struct address_names, text) + reply->names.text_size;
}

static bool receive_request(struct elf_request *request)
{
	struct iovec body = { request, sizeof(*request) };
	union passed_files control;
	struct msghdr message = {
		.msg_iov = &body, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};
	size_t size = 0;

	if (recvmsg(0, &message, 0) != sizeof(*request) || message.msg_flags & MSG_CTRUNC)
		return false;
	for (int i = 0; i < FILE_COUNT; i++) {
		if (request->files.fds[i] < 0)
			continue;
		memcpy(&request->files.fds[i], control.bytes + CMSG_LEN(size), sizeof(int));
		size += sizeof(int);
	}
	return true;
}

void elf_worker_main(int socket)
{
	static union elf_reply reply;
	struct elf_request request;

	if (!confine(socket))
		_exit(EXIT_FAILURE);
	elf_version(EV_CURRENT);
	while (receive_request(&request)) {
		struct itimerval limit = { .it_value.tv_sec = elf_op_cpu_seconds(request.op) };
		size_t size;

		setitimer(ITIMER_PROF, &limit, NULL);
		size = handle_request(&request, &reply);
		for (int i = 0; i < FILE_COUNT; i++)
			if (request.files.fds[i] >= 0)
				close(request.files.fds[i]);
		/*
		 * The parent would read an empty message as end of file, so "no reply"
		 * is one byte.
		 */
		if (send(0, &reply, size ? size : 1, MSG_NOSIGNAL) < 0)
			break;
	}
	_exit(EXIT_SUCCESS);
}
