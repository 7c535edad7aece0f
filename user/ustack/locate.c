// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "ustack/locate.h"

#define DEBUG_DIR "/usr/lib/debug"

/*
 * Turns an O_PATH descriptor into one to read, and closes it. A user may have put
 * a device, a FIFO or a kernel file at the path, which root must not open.
 */
static int open_if_plain(int handle)
{
	struct statfs system;
	struct stat status;
	char path[32];
	int fd = -1;

	if (handle < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	if (!fstat(handle, &status) && S_ISREG(status.st_mode) &&
	    status.st_size >= (off_t)sizeof(Elf64_Ehdr) && !fstatfs(handle, &system) &&
	    system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC)
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(handle);
	return fd;
}

/* Symbolic links lead where they would for a process with that @root. */
static int find_in_root(int root, const char *path)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};

	return root < 0 ? -1 : syscall(__NR_openat2, root, path, &how, sizeof(how));
}

static int find_path(const char *path)
{
	return open(path, O_PATH | O_CLOEXEC);
}

static int find_in_proc(pid_t task, const char *name)
{
	char path[96];

	snprintf(path, sizeof(path), "/proc/%d/%s", task, name);
	return task > 0 ? find_path(path) : -1;
}

int open_root_of(const struct owner *owner)
{
	int root = find_in_proc(owner->pid, "root");

	if (root < 0)
		root = find_in_proc(owner->tid, "root");
	return root < 0 ? find_in_proc(owner->parent, "root") : root;
}

static int64_t nanoseconds(const struct timespec *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

bool is_newer_than(const struct stat *status, const struct region *region)
{
	uint64_t age = monotonic_now() - region->time;
	struct timespec now;
	int64_t mapped;

	clock_gettime(CLOCK_REALTIME, &now);
	mapped = nanoseconds(&now) - age;
	/* A rename moves the one, and the other can be set to anything. */
	return nanoseconds(&status->st_ctim) > mapped && nanoseconds(&status->st_mtim) > mapped;
}

bool is_in_plain_sight(const struct region *region)
{
	struct stat status;

	return !stat(region->path, &status) && status.st_dev == region->file.device &&
	       status.st_ino == region->file.inode;
}

/* On these, stat() gives another device than a mapping does. */
static bool hides_device(int handle)
{
	struct statfs system;

	return !fstatfs(handle, &system) && (system.f_type == OVERLAYFS_SUPER_MAGIC ||
					     (uint32_t)system.f_type == BTRFS_SUPER_MAGIC);
}

enum route {
	BY_OUR_PATH,
	BY_ITS_PATH,		/* from the process's root */
	BY_ITS_MAPPING,		/* where the kernel keeps the inode for it */
};

static int open_if_mapped(int handle, const struct region *region, enum route route)
{
	struct stat status;
	bool same;

	if (handle < 0)
		return -1;
	same = !fstat(handle, &status);
	if (same && (status.st_dev != region->file.device || status.st_ino != region->file.inode))
		/* overlayfs may keep a layer's number in the high bits. */
		same = (uint32_t)status.st_ino == (uint32_t)region->file.inode &&
		       (route != BY_OUR_PATH || hides_device(handle));
	if (same && (route == BY_ITS_MAPPING || !is_newer_than(&status, region)))
		return open_if_plain(handle);
	close(handle);
	return -1;
}

/* Every 64-bit process has the same one. */
static int copy_vdso(void)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd >= 0 && write(fd, image, image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr)) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

int open_mapped_file(const struct region *region, const struct owner *owner, int root)
{
	char range[64];
	int fd;

	if (!region->file.inode)
		return copy_vdso();
	snprintf(range, sizeof(range), "map_files/%" PRIx64 "-%" PRIx64,
		 region->start, region->end);
	fd = open_if_mapped(find_in_root(root, region->path), region, BY_ITS_PATH);
	if (fd < 0)
		fd = open_if_mapped(find_path(region->path), region, BY_OUR_PATH);
	if (fd < 0)
		fd = open_if_mapped(find_in_proc(owner->pid, "exe"), region, BY_ITS_MAPPING);
	/* Last, since it takes the process's mmap_lock. */
	if (fd < 0)
		fd = open_if_mapped(find_in_proc(owner->pid, range), region, BY_ITS_MAPPING);
	if (fd < 0 && owner->tid != owner->pid)
		fd = open_if_mapped(find_in_proc(owner->tid, range), region, BY_ITS_MAPPING);
	return fd;
}

enum place { IN_SYMFS, IN_ITS_ROOT, IN_OUR_ROOT, PLACE_COUNT };

/* The search for one debug file. */
struct hunt {
	const struct debug_search *search;
	enum place place;
	const struct build_id *id;
	const uint32_t *crc;	/* proof for a file with no build id, or NULL */
	int fd;			/* the best so far */
	struct elf_facts facts;
	char path[PATH_MAX];
};

static bool is_match(const struct hunt *hunt, int fd, const struct elf_facts *facts)
{
	struct reader_question question = { .op = READ_CRC, .files.fds = { fd, -1, -1 } };
	union reader_answer answer;

	if (hunt->id->size || facts->id.size)
		return build_id_equal(hunt->id, &facts->id);
	return hunt->crc &&
	       reader_ask(hunt->search->reader, &question, &answer) == READER_ANSWERED &&
	       answer.crc == *hunt->crc;
}

static int find_in_place(const struct hunt *hunt, const char *path)
{
	if (hunt->place == IN_SYMFS)
		return openat(hunt->search->symfs, path + strspn(path, "/"), O_PATH | O_CLOEXEC);
	if (hunt->place == IN_ITS_ROOT)
		return find_in_root(hunt->search->root, path);
	return find_path(path);
}

static __printf(2, 3) void consider(struct hunt *hunt, const char *format, ...)
{
	struct elf_facts facts;
	char path[PATH_MAX];
	va_list arguments;
	int fd;

	if (hunt->facts.has & HAS_DEBUG_INFO)
		return;
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	fd = open_if_plain(find_in_place(hunt, path));
	if (fd < 0)
		return;
	if (!reader_facts(hunt->search->reader, fd, &facts) ||
	    (hunt->fd >= 0 && facts.has <= hunt->facts.has) || !is_match(hunt, fd, &facts)) {
		close(fd);
		return;
	}
	if (hunt->fd >= 0)
		close(hunt->fd);
	hunt->fd = fd;
	hunt->facts = facts;
	memcpy(hunt->path, path, sizeof(path));
}

static void consider_build_id(struct hunt *hunt)
{
	char hex[2 * MAX_BUILD_ID + 1] = "";

	if (!hunt->id->size)
		return;
	for (size_t i = 0; i < hunt->id->size; i++)
		snprintf(hex + 2 * i, 3, "%02x", hunt->id->bytes[i]);
	consider(hunt, DEBUG_DIR "/.build-id/%.2s/%s.debug", hex, hex + 2);
	if (hunt->place == IN_SYMFS)
		consider(hunt, ".build-id/%.2s/%s.debug", hex, hex + 2);
}

/* With its last slash. */
static int directory_length(const char *path)
{
	return basename(path) - path;
}

static void consider_link(struct hunt *hunt, const char *link)
{
	const char *path = hunt->search->path;
	int length = directory_length(path);

	if (!*link)
		return;
	consider(hunt, "%.*s%s", length, path, link);
	consider(hunt, "%.*s.debug/%s", length, path, link);
	consider(hunt, DEBUG_DIR "%.*s%s", length, path, link);
	if (hunt->place == IN_SYMFS)
		consider(hunt, "%s", link);
}

static void hunt_debug_file(struct hunt *hunt, const struct elf_facts *facts)
{
	const char *path = hunt->search->path;

	for (hunt->place = 0; hunt->place < PLACE_COUNT; hunt->place++) {
		consider_build_id(hunt);
		consider_link(hunt, facts->debuglink);
		if (hunt->place != IN_SYMFS)
			continue;
		consider(hunt, "%s", path);
		consider(hunt, "%s.debug", path);
		consider(hunt, DEBUG_DIR "%s.debug", path);
		consider(hunt, "%s", basename(path));
		consider(hunt, "%s.debug", basename(path));
	}
}

/* @facts and @path are those of the file with the DWARF. */
static int find_alt_file(const struct debug_search *search, const struct elf_facts *facts,
			 const char *path)
{
	struct hunt hunt = { .search = search, .id = &facts->alt_id, .fd = -1 };
	int length = *facts->altlink == '/' ? 0 : directory_length(path);

	for (; facts->alt_id.size && hunt.place < PLACE_COUNT && hunt.fd < 0; hunt.place++) {
		consider_build_id(&hunt);
		consider(&hunt, "%.*s%s", length, path, facts->altlink);
		/* Fedora's are relative to a file that we reach by a link. */
		consider(&hunt, DEBUG_DIR "/.dwz/%s", basename(facts->altlink));
	}
	return hunt.fd;
}

void find_debug_files(const struct debug_search *search, const struct elf_facts *facts,
		      struct elf_files *files)
{
	struct hunt hunt = {
		.search = search,
		.id = &facts->id,
		.crc = *facts->debuglink ? &facts->debuglink_crc : NULL,
		.fd = -1,
	};

	if (!(facts->has & HAS_DEBUG_INFO))
		hunt_debug_file(&hunt, facts);
	files->has = facts->has | hunt.facts.has;
	files->fds[FILE_DEBUG] = hunt.fd;
	files->fds[FILE_ALT] = hunt.fd < 0 ? find_alt_file(search, facts, search->path) :
					     find_alt_file(search, &hunt.facts, hunt.path);
}
