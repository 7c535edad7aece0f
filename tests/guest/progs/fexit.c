// SPDX-License-Identifier: GPL-2.0
/*
 * fexit FUNCTION COMMAND...
 *
 * Runs COMMAND while a BPF program that does nothing is attached to the return of FUNCTION.
 */
#include <err.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KINDS		32
#define DECL_TAG	17
#define ENUM64		19

static uint32_t btf[4 << 20];

/* How many words follow a type of each kind: once, and for each of its members. */
static const unsigned int once[KINDS] = {
	[BTF_KIND_INT] = 1, [BTF_KIND_ARRAY] = 3, [BTF_KIND_VAR] = 1, [DECL_TAG] = 1,
};

static const unsigned int each[KINDS] = {
	[BTF_KIND_STRUCT] = 3, [BTF_KIND_UNION] = 3, [BTF_KIND_ENUM] = 2, [BTF_KIND_FUNC_PROTO] = 2,
	[BTF_KIND_DATASEC] = 3, [ENUM64] = 3,
};

static uint32_t id_of(const char *function)
{
	FILE *file = fopen("/sys/kernel/btf/vmlinux", "r");
	const uint32_t *type, *end;
	struct btf_header header;
	const char *names;

	if (!file || fread(btf, 1, sizeof(btf), file) < sizeof(header))
		err(1, "cannot read the kernel's BTF");
	fclose(file);
	memcpy(&header, btf, sizeof(header));
	names = (const char *)btf + header.hdr_len + header.str_off;
	type = btf + (header.hdr_len + header.type_off) / sizeof(*btf);
	end = type + header.type_len / sizeof(*btf);

	for (uint32_t id = 1; type < end; id++) {
		unsigned int kind = BTF_INFO_KIND(type[1]) % KINDS;

		if (kind == BTF_KIND_FUNC && !strcmp(names + type[0], function))
			return id;
		type += 3 + once[kind] + each[kind] * BTF_INFO_VLEN(type[1]);
	}
	errx(1, "the kernel has no function %s", function);
}

static void hook_exit(const char *function)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr load, link;

	load.prog_type = BPF_PROG_TYPE_TRACING;
	load.expected_attach_type = BPF_TRACE_FEXIT;
	load.attach_btf_id = id_of(function);
	load.insns = (uintptr_t)code;
	load.insn_cnt = sizeof(code) / sizeof(*code);
	load.license = (uintptr_t)"GPL";
	link.raw_tracepoint.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	if (syscall(SYS_bpf, BPF_RAW_TRACEPOINT_OPEN, &link, sizeof(link)) < 0)
		err(1, "cannot attach to %s", function);
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 3)
		errx(2, "usage: fexit FUNCTION COMMAND...");
	hook_exit(argv[1]);
	if (!fork()) {
		execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	return wait(&status) < 0 || status;
}
