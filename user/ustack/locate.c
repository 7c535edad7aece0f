// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "ustack/locate.h"
#include "util/in_root.h"

#define DEBUG_DIR "/usr/lib/debug"

/*
 * Reopens an O_PATH descriptor for reading if it is a regular file, and closes
 * @handle. A user may have put a device, a FIFO or a /proc or /sys file at the path,
 * and opening one of those as root could block or have side effects.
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

static int find_path(const char *path)
{
	return open(path, O_PATH | O_CLOEXEC);
}

static int find_in_proc(pid_t id, const char *name)
{
	char path[96];

	snprintf(path, sizeof(path), "/proc/%d/%s", id, name);
	return id > 0 ? find_path(path) : -1;
}

int open_root_of(const struct task_ids *task)
{
	int root = find_in_proc(task->pid, "root");

	if (root < 0)
		root = find_in_proc(task->tid, "root");
	return root < 0 ? find_in_proc(task->parent, "root") : root;
}

static int64_t nanoseconds(const struct timespec *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

bool file_is_newer(const struct stat *status, const struct region *region)
{
	uint64_t age = monotonic_now() - region->time;
	struct timespec now;
	int64_t mapped;

	clock_gettime(CLOCK_REALTIME, &now);
	mapped = nanoseconds(&now) - age;
	/* Check both times: a rename alone changes ctime, and mtime can be set to anything. */
	return nanoseconds(&status->st_ctim) > mapped && nanoseconds(&status->st_mtim) > mapped;
}

bool region_is_at_path(const struct region *region)
{
	struct stat status;

	return !stat(region->path, &status) && status.st_dev == region->file.device &&
	       status.st_ino == region->file.inode;
}

/* On overlayfs and btrfs, stat() and a mapping report different devices for one file. */
static bool hides_device(int handle)
{
	struct statfs system;

	return !fstatfs(handle, &system) && (system.f_type == OVERLAYFS_SUPER_MAGIC ||
					     (uint32_t)system.f_type == BTRFS_SUPER_MAGIC);
}

uint64_t subvolume_of(const struct stat *status, const struct region *region)
{
	bool is_anonymous = region->file.inode && !major(region->file.device);

	return is_anonymous && status->st_dev != region->file.device ? status->st_dev : 0;
}

/* A path may lead to another btrfs subvolume's file of the same number. Closes @fd if so. */
static int check_generation(int fd, const struct region *region)
{
	struct statfs system;
	int generation;

	if (fd < 0 || !region->generation || fstatfs(fd, &system) ||
	    (uint32_t)system.f_type != BTRFS_SUPER_MAGIC ||
	    ioctl(fd, FS_IOC_GETVERSION, &generation) || (uint32_t)generation == region->generation)
		return fd;
	close(fd);
	return -1;
}

enum open_method {
	BY_OUR_PATH,
	BY_ITS_PATH,		/* from the process's root */
	BY_ITS_MAPPING,		/* through /proc/PID/exe or map_files */
};

static int open_if_mapped(int handle, const struct region *region, enum open_method method)
{
	struct stat status;
	bool same;

	if (handle < 0)
		return -1;
	same = !fstat(handle, &status);
	if (same && (status.st_dev != region->file.device || status.st_ino != region->file.inode))
		/* overlayfs may keep a layer's number in the high bits. */
		same = (uint32_t)status.st_ino == (uint32_t)region->file.inode &&
		       (method != BY_OUR_PATH || hides_device(handle));
	if (same && (method == BY_ITS_MAPPING || !file_is_newer(&status, region)))
		return check_generation(open_if_plain(handle), region);
	close(handle);
	return -1;
}

/* Copies our own vDSO to a file. Every 64-bit process has the same one. */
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

int open_mapped_file(const struct region *region, const struct task_ids *task, int root)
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
		fd = open_if_mapped(find_in_proc(task->pid, "exe"), region, BY_ITS_MAPPING);
	/* Try map_files last, because it takes the process's mmap_lock. */
	if (fd < 0)
		fd = open_if_mapped(find_in_proc(task->pid, range), region, BY_ITS_MAPPING);
	if (fd < 0 && task->tid != task->pid)
		fd = open_if_mapped(find_in_proc(task->tid, range), region, BY_ITS_MAPPING);
	return fd;
}

enum search_root { IN_SYMFS, IN_ITS_ROOT, IN_OUR_ROOT, PLACE_COUNT };

/* The search for one debug file. */
struct debug_lookup {
	const struct debug_search *search;
	enum search_root place;
	const struct build_id *id;
	const uint32_t *crc;	/* to match a file with no build id, or NULL */
	int fd;			/* the best match so far, or -1 */
	struct elf_info info;
	char path[PATH_MAX];
};

static bool is_match(const struct debug_lookup *lookup, int fd, const struct elf_info *info)
{
	struct elf_request request = { .op = READ_CRC, .files.fds = { fd, -1, -1 } };
	union elf_reply reply;

	if (lookup->id->size || info->id.size)
		return build_id_equal(lookup->id, &info->id);
	return lookup->crc &&
	       elf_worker_request(lookup->search->worker, &request, &reply) == ELF_REPLIED &&
	       reply.crc == *lookup->crc;
}

static int find_in_place(const struct debug_lookup *lookup, const char *path)
{
	if (lookup->place == IN_SYMFS)
		return openat(lookup->search->symfs, path + strspn(path, "/"), O_PATH | O_CLOEXEC);
	if (lookup->place == IN_ITS_ROOT)
		return find_in_root(lookup->search->root, path);
	return find_path(path);
}

static __printf(2, 3) void consider(struct debug_lookup *lookup, const char *format, ...)
{
	struct elf_info info;
	char path[PATH_MAX];
	va_list arguments;
	int fd;

	if (lookup->info.has & HAS_DEBUG_INFO)
		return;
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	fd = open_if_plain(find_in_place(lookup, path));
	if (fd < 0)
		return;
	if (!elf_worker_read_info(lookup->search->worker, fd, &info) ||
	    (lookup->fd >= 0 && info.has <= lookup->info.has) || !is_match(lookup, fd, &info)) {
		close(fd);
		return;
	}
	if (lookup->fd >= 0)
		close(lookup->fd);
	lookup->fd = fd;
	lookup->info = info;
	memcpy(lookup->path, path, sizeof(path));
}

static void consider_build_id(struct debug_lookup *lookup)
{
	char hex[2 * MAX_BUILD_ID + 1] = "";

	if (!lookup->id->size)
		return;
	for (size_t i = 0; i < lookup->id->size; i++)
		snprintf(hex + 2 * i, 3, "%02x", lookup->id->bytes[i]);
	consider(lookup, DEBUG_DIR "/.build-id/%.2s/%s.debug", hex, hex + 2);
	if (lookup->place == IN_SYMFS)
		consider(lookup, ".build-id/%.2s/%s.debug", hex, hex + 2);
}

/* The length of @path's directory part, including the final slash. */
static int directory_length(const char *path)
{
	return basename(path) - path;
}

static void consider_link(struct debug_lookup *lookup, const char *link)
{
	const char *path = lookup->search->path;
	int length = directory_length(path);

	if (!*link)
		return;
	consider(lookup, "%.*s%s", length, path, link);
	consider(lookup, "%.*s.debug/%s", length, path, link);
	consider(lookup, DEBUG_DIR "%.*s%s", length, path, link);
	if (lookup->place == IN_SYMFS)
		consider(lookup, "%s", link);
}

static void find_debug_file(struct debug_lookup *lookup, const struct elf_info *info)
{
	const char *path = lookup->search->path;

	for (lookup->place = 0; lookup->place < PLACE_COUNT; lookup->place++) {
		consider_build_id(lookup);
		consider_link(lookup, info->debuglink);
		if (lookup->place != IN_SYMFS)
			continue;
		consider(lookup, "%s", path);
		consider(lookup, "%s.debug", path);
		consider(lookup, DEBUG_DIR "%s.debug", path);
		consider(lookup, "%s", basename(path));
		consider(lookup, "%s.debug", basename(path));
	}
}

/* Finds the dwz file. @info and @path describe the file that holds the DWARF. */
static int find_alt_file(const struct debug_search *search, const struct elf_info *info,
			 const char *path)
{
	struct debug_lookup lookup = { .search = search, .id = &info->alt_id, .fd = -1 };
	int length = *info->altlink == '/' ? 0 : directory_length(path);

	for (; info->alt_id.size && lookup.place < PLACE_COUNT && lookup.fd < 0; lookup.place++) {
		consider_build_id(&lookup);
		consider(&lookup, "%.*s%s", length, path, info->altlink);
		/*
		 * Fedora's links are relative to the debug file's real path, but we
		 * opened it through a symbolic link.
		 */
		consider(&lookup, DEBUG_DIR "/.dwz/%s", basename(info->altlink));
	}
	return lookup.fd;
}

void find_debug_files(const struct debug_search *search, const struct elf_info *info,
		      struct elf_files *files)
{
	struct debug_lookup lookup = {
		.search = search,
		.id = &info->id,
		.crc = *info->debuglink ? &info->debuglink_crc : NULL,
		.fd = -1,
	};

	if (!(info->has & HAS_DEBUG_INFO))
		find_debug_file(&lookup, info);
	files->has = info->has | lookup.info.has;
	files->fds[FILE_DEBUG] = lookup.fd;
	files->fds[FILE_ALT] = lookup.fd < 0 ? find_alt_file(search, info, search->path) :
					     find_alt_file(search, &lookup.info, lookup.path);
}
