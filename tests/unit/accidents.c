// SPDX-License-Identifier: GPL-2.0
/* What goes wrong during a capture, against a stand-in for the module. Each run is a child. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "kernel/capture.h"
#include "query/files.h"
#include "util/error.h"

#include "unit.h"

#define ID		0x123456789abcdef
#define ADDRESS		0xffff888000001000
#define ALL_FLAGS	(TAKES_FILTERS | TAKES_SOURCE | TAKES_INTERVAL)
#define WORDS(...)	((const char *[]){ "lockmon", __VA_ARGS__, NULL })

/* Each read of rows brings one more wait. The accident comes during read number @when. */
static void (*accident)(void);
static unsigned int when, reads;
static uint64_t started = 1;
static int signal_number;
static bool gone;

enum link_fault link_open(struct link *link, bool load)
{
	*link = (struct link){ .hello = { .features = LOCKMON_F_ADDRESSES, .dims = LOCKMON_DIM_ALL } };
	return LINK_OK;
}

void link_close(struct link *link)
{
}

static int describe(const struct link *link, struct capture *capture)
{
	*capture = (struct capture){
		.name = "named",
		.info = {
			.started = started, .now = started + reads, .covered = UINT32_MAX,
			.dims = dims_default() | BIT(DIM_ADDRESS),
			.max_rows = LOCKMON_MIN_ROWS,
			.features = link->wants_ids ? 0 : LOCKMON_F_ADDRESSES,
		},
	};
	return gone ? fail("the module has gone") : 0;
}

int capture_start(struct link *link, const char *name, const struct capture_spec *spec,
		  struct capture *capture)
{
	return describe(link, capture);
}

int capture_stop(struct link *link, const char *name)
{
	return describe(link, &(struct capture){});
}

int capture_scan(struct link *link, const char *name, const struct read_callbacks *callbacks,
		 struct capture *scan)
{
	return describe(link, scan);
}

int capture_stalls(struct link *link, const char *name, const struct read_callbacks *callbacks,
		   struct capture *capture)
{
	if (!gone)
		callbacks->stall(callbacks->context, &(struct stall){ .id = 1, .updated = reads });
	return describe(link, capture);
}

int capture_await(struct link *link, uint64_t since)
{
	return 1;
}

int capture_read(struct link *link, const char *name, uint32_t flags,
		 const struct read_callbacks *callbacks, struct capture *capture)
{
	uint64_t count;

	if (flags && ++reads == when)
		accident();
	count = name ? reads : 1;
	if (flags && !gone)
		callbacks->row(callbacks->context, &(struct row){
			.key = { .lock = intern("lock"), .address = link->wants_ids ? ID : ADDRESS },
			.tally.finished[PART_WHOLE] = { count, count * 100, 100, 100 },
			.tally.histogram = { UINT64_C(1) << lockmon_bucket(100), &count },
		}, 0);
	return describe(link, capture);
}

/* As in the services' sandbox. */
int fchown(int fd, uid_t owner, gid_t group)
{
	errno = EPERM;
	return -1;
}

static void send_signal(void)
{
	kill(getpid(), signal_number);
}

static void unload(void)
{
	gone = true;
}

static void restart(void)
{
	started++;
}

static void remove_directory(void)
{
	rmdir("directory");
}

/* Runs a command line in a child, whose stdout is @out and whose stderr is the file "said". */
static pid_t launch(int (*command)(const struct options *options), const char **words, int out)
{
	struct options options;
	pid_t child;
	int count = 0;

	fflush(stdout);
	child = fork();
	if (child)
		return child;
	while (words[count])
		count++;
	dup2(creat("said", 0600), STDERR_FILENO);
	dup2(out, STDOUT_FILENO);
	signal(SIGPIPE, SIG_DFL);
	if (options_parse(&options, ALL_FLAGS | (command == cmd_record ? TAKES_RECORD : TAKES_OUTPUT),
			  count, (char **)words) ||
	    command(&options) < 0) {
		dprintf(STDERR_FILENO, "%s\n", error_message());
		_exit(1);
	}
	_exit(0);
}

static int status_of(pid_t child)
{
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int record(const char **words)
{
	return status_of(launch(cmd_record, words, STDERR_FILENO));
}

static bool file_has(const char *path, const char *wanted)
{
	char text[4096] = "";
	int fd = open(path, O_RDONLY);

	assert_true(read(fd, text, sizeof(text) - 1) >= 0);
	close(fd);
	return strstr(text, wanted);
}

static void expect_saved(const char *path, uint64_t waits, size_t stalls)
{
	char *name = (char *)path;
	const struct query query = { .files = { &name, 1 }, .rows = true, .stalls = true };
	struct snapshot snapshot = {};

	assert_int_equal(files_merge(&query, &snapshot), 0);
	assert_int_equal(snapshot.table.count, 1);
	assert_int_equal(tally_count(&snapshot.table.rows[0]->tally), waits);
	assert_int_equal(snapshot.duration, waits);
	assert_in_range(snapshot.stalls.count, stalls, 1);
	snapshot_release(&snapshot);
}

static void plan(void (*what)(void), unsigned int read)
{
	accident = what;
	when = read;
}

static void any_request_to_stop_saves_the_recording(void **state)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

	plan(send_signal, 2);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		signal_number = numbers[i];
		signal(signal_number, SIG_DFL);
		assert_int_equal(record(WORDS("-d", "60")), 0);
		expect_saved("lockmon.json", 3, 1);
		unlink("lockmon.json");
	}
}

static void nohup_still_works(void **state)
{
	plan(send_signal, 1);
	signal_number = SIGHUP;
	signal(SIGHUP, SIG_IGN);
	/* The command would be cut off before it wrote. */
	assert_int_equal(record(WORDS("env", "--default-signal=HUP", "sh", "-c", "sleep 0.2; echo done >log")), 0);
	signal(SIGHUP, SIG_DFL);
	assert_true(file_has("log", "done"));
}

static void unloading_the_module_saves_what_was_read(void **state)
{
	plan(unload, 3);
	assert_int_equal(record(WORDS("-d", "60")), 1);
	assert_true(file_has("said", "the module has gone"));
	expect_saved("lockmon.json", 2, 0);

	/* With nothing read, the earlier file stays. */
	plan(unload, 1);
	assert_int_equal(record(WORDS("-d", "60")), 1);
	expect_saved("lockmon.json", 2, 0);
}

/* The first read marks the start, and the second is a checkpoint. */
static void restarting_a_named_capture_saves_the_last_checkpoint(void **state)
{
	plan(restart, 3);
	assert_int_equal(record(WORDS("--capture", "named", "-d", "60")), 1);
	assert_true(file_has("said", "stopped and started again"));
	expect_saved("lockmon.json", 1, 1);
}

static void expect_rescued(void)
{
	glob_t found;

	assert_int_equal(glob("./lockmon-*.json", 0, NULL, &found), 0);
	assert_int_equal(found.gl_pathc, 1);
	assert_true(file_has("said", found.gl_pathv[0]));
	assert_true(file_has(found.gl_pathv[0], "\"rows\""));
	unlink(found.gl_pathv[0]);
	globfree(&found);
}

static void a_recording_that_cannot_be_written_goes_elsewhere(void **state)
{
	int ends[2];

	setenv("TMPDIR", ".", 1);
	plan(remove_directory, 1);
	mkdir("directory", 0700);
	assert_int_equal(record(WORDS("-o", "directory/file", "true")), 1);
	expect_rescued();

	assert_int_equal(record(WORDS("-o", "/dev/full", "true")), 1);
	expect_rescued();

	assert_int_equal(pipe(ends), 0);
	close(ends[0]);
	assert_int_equal(status_of(launch(cmd_record, WORDS("-o-", "true"), ends[1])), 1);
	close(ends[1]);
	expect_rescued();
}

static void addresses_are_saved_only_on_request(void **state)
{
	plan(NULL, 0);
	assert_int_equal(record(WORDS("--capture", "named")), 0);
	assert_true(file_has("lockmon.json", "0x123456789abcdef"));
	assert_int_equal(record(WORDS("--capture", "named", "-L", "0xffff888000001000")), 0);
	expect_saved("lockmon.json", 1, 0);
	assert_false(file_has("lockmon.json", "ffff888"));
	assert_int_equal(record(WORDS("--capture", "named", "--addresses")), 0);
	assert_true(file_has("lockmon.json", "0xffff888000001000"));

	/* An id from a file works on the live capture too. */
	assert_int_equal(status_of(launch(cmd_dump, WORDS("--capture", "named", "-L", "0x123456789abcdef",
							  "--output", "report"), STDERR_FILENO)), 0);
}

/* The command inherits a pipe, so the end of that shows that it has gone. */
static void expect_end_with_command(int out, int status)
{
	int alive[2];
	pid_t child;
	char byte;

	assert_int_equal(pipe(alive), 0);
	child = launch(cmd_dump, WORDS("-I", "0.01", "sleep", "200"), out);
	close(alive[1]);
	close(out);
	alarm(60);
	assert_int_equal(status_of(child), status);
	assert_int_equal(read(alive[0], &byte, 1), 0);
	alarm(0);
	close(alive[0]);
}

static void a_closed_pipe_ends_the_command(void **state)
{
	int ends[2];

	plan(NULL, 0);
	assert_int_equal(pipe(ends), 0);
	close(ends[0]);
	expect_end_with_command(ends[1], 128 + SIGPIPE);
}

static void a_full_pipe_does_not_hold_off_a_signal(void **state)
{
	int ends[2];

	plan(send_signal, 1);
	signal_number = SIGTERM;
	assert_int_equal(pipe2(ends, O_CLOEXEC | O_NONBLOCK), 0);
	while (write(ends[1], "", 1) > 0)
		;
	fcntl(ends[1], F_SETFL, 0);
	expect_end_with_command(ends[1], 128 + SIGTERM);
	close(ends[0]);
}

static void an_owner_that_is_right_already_is_not_set(void **state)
{
	plan(NULL, 0);
	close(creat("metrics", 0644));
	assert_int_equal(status_of(launch(cmd_dump, WORDS("--capture", "named", "--output", "metrics"),
					  STDERR_FILENO)), 0);
	assert_false(file_has("said", "owner"));
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_request_to_stop_saves_the_recording),
		cmocka_unit_test(nohup_still_works),
		cmocka_unit_test(unloading_the_module_saves_what_was_read),
		cmocka_unit_test(restarting_a_named_capture_saves_the_last_checkpoint),
		cmocka_unit_test(a_recording_that_cannot_be_written_goes_elsewhere),
		cmocka_unit_test(addresses_are_saved_only_on_request),
		cmocka_unit_test(an_owner_that_is_right_already_is_not_set),
		cmocka_unit_test(a_closed_pipe_ends_the_command),
		cmocka_unit_test(a_full_pipe_does_not_hold_off_a_signal),
	};
	char directory[] = "/tmp/lockmon-test-XXXXXX";
	int failed;

	if (!mkdtemp(directory) || chdir(directory))
		return 1;
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	nftw(directory, remove_one, 4, FTW_DEPTH | FTW_PHYS);
	return failed;
}
