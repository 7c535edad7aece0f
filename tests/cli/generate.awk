# SPDX-License-Identifier: GPL-2.0
# Prints a snapshot of "rows" mutex rows, each with a stack of its own, shaped
# like those of a busy host. Row i has 10 waits, of 100 + i % 100 us in all.
# Set "host", "kernel" and "shift" (added to offsets and ids) to vary it. With "plain", it has
# the default dimensions, and figures that are as hard to compress as real ones.

function stack(row,    depth, text, seed) {
	text = "0,1,2," 3 + row % functions "," 3 + int(row / functions) % functions
	seed = row
	for (depth = 5; depth < 16; depth++) {
		seed = (seed * 75 + 74) % 65537
		text = text "," 3 + seed % int(functions / depth)
	}
	return "[" text "]"
}

function comma(i) {
	return i ? ",\n" : "\n"
}

function plain_row(row,    bucket, count, each, histogram, total) {
	for (bucket = 10 + int(rand() * 10); bucket < 36; bucket += 1 + int(rand() * 4)) {
		each = 1 + int(rand() ^ 4 * 2000)
		count += each
		total += each * int(2 ^ (bucket / 2 + 5.5 + rand() / 2))
		histogram = histogram (histogram ? "," : "") bucket "," each
	}
	printf "%s{\"type\":\"rwsem:R\",\"lock\":\"lock_%d\",", comma(row), row % 97
	printf "\"cgroup\":\"/system.slice/unit-%d.service\",\"stack\":%d,", row % 50, row
	printf "\"wait\":[%d,%.0f,%d,%d],", count, total, rand() * 1000, 1e7 + rand() * 1e6
	printf "\"histogram\":[%s],\"worst_us\":%.0f,", histogram, 1.7e15 + rand() * 6e7
	printf "\"worst_task\":[\"worker-%d\",%d]}", row % 500, rand() * 1e6
}

BEGIN {
	functions = 2000
	printf "{\"format\":\"lockmon-snapshot\",\"version\":1,\"duration_ns\":1000000000,"
	printf "\"origin\":{\"host\":\"%s\",\"kernel\":\"%s\",\"cpus\":64},",
	       host ? host : "big", kernel ? kernel : "6.12.0"
	printf "\"dimensions\":[\"lock\",\"type\",\"stack\",\"cgroup\""
	if (!plain)
		printf ",\"address\",\"task\",\"process\",\"cpu\",\"holder\""
	printf "],\n\"frames\":["
	printf "{\"symbol\":\"probe\",\"module\":\"lockmon\"},{\"symbol\":\"__mutex_lock\"},"
	printf "{\"symbol\":\"mutex_lock\"}"
	for (i = 0; i < functions; i++)
		printf ",\n{\"symbol\":\"kernel_function_%d\",\"offset\":\"0x%x\"}", i, 16 + shift
	printf "],\n\"stacks\":["
	for (i = 0; i < rows; i++)
		printf "%s%s", comma(i), stack(i)
	printf "],\n\"rows\":["
	for (i = 0; i < rows && plain; i++)
		plain_row(i)
	for (i = 0; i < rows && !plain; i++) {
		id = 1000 + i % 500 + shift
		total = 100000 + i % 100 * 1000
		task = sprintf("[\"worker-%d\",%d]", i % 500, id)
		printf "%s{\"type\":\"mutex\",\"lock\":\"lock_%d\",", comma(i), i % 97
		printf "\"address\":\"0xffff8880%08x\",", (i + shift) * 64
		printf "\"cgroup\":\"/system.slice/unit-%d.service\",\"cpu\":%d,", i % 50, i % 64
		printf "\"task\":%s,\"process\":%s,\"holder\":%s,\"stack\":%d,", task, task, task, i
		printf "\"wait\":[10,%d,5000,40000],\"spin\":[10,50000,4000,6000],", total
		printf "\"sleep\":[5,%d,1000,34000],", total - 50000
		printf "\"histogram\":[13,2,14,2,15,2,16,2,17,1,19,1],"
		printf "\"worst_us\":1700000000000000,\"worst_task\":%s}", task
	}
	print "]}"
}
