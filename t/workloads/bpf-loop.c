/* Loads a BPF program that counts down, prints a line, and runs it for the given time. The program
 * is attached to nothing. Its name is too long for all but its type information to hold.
 *
 * With "traced", a second copy runs at each entry of the first, through a trampoline.
 *
 * usage: bpf-loop SECONDS [traced]
 */
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NAMES "\0int\0count_down_from_a_large_number"

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0) {
		perror("bpf");
		exit(2);
	}
	return result;
}

static int load_types(void)
{
	static const struct {
		struct btf_header header;
		struct btf_type integer;
		uint32_t bits;
		struct btf_type prototype, function;
		char names[sizeof(NAMES)];
	} types = {
		{ BTF_MAGIC, BTF_VERSION, 0, sizeof(struct btf_header), 0, 40, 40, sizeof(NAMES) },
		{ 1, BTF_KIND_INT << 24, { 4 } },
		32,
		{ 0, BTF_KIND_FUNC_PROTO << 24, { 1 } },
		{ 5, BTF_KIND_FUNC << 24, { 2 } },
		NAMES,
	};
	static union bpf_attr attr;

	attr.btf = (uintptr_t)&types;
	attr.btf_size = sizeof(types.header) + types.header.str_off + types.header.str_len;
	return bpf(BPF_BTF_LOAD, &attr);
}

/* `traced` is the descriptor of a program to trace, or 0. */
static int load_program(int traced)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV, .imm = 2000 },
		{ .code = BPF_ALU64 | BPF_SUB, .imm = 1 },
		{ .code = BPF_JMP | BPF_JNE, .off = -2 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static const struct bpf_func_info function = { .type_id = 3 };
	static union bpf_attr attr = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				       .insn_cnt = sizeof(code) / sizeof(*code),
				       .prog_name = "count_down_from",
				       .func_info_rec_size = sizeof(function),
				       .func_info_cnt = 1 };

	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t) "GPL";
	if (traced) {
		attr.prog_type = BPF_PROG_TYPE_TRACING;
		attr.expected_attach_type = BPF_TRACE_FENTRY;
		attr.attach_prog_fd = traced;
		attr.attach_btf_id = function.type_id;
	}
	attr.prog_btf_fd = load_types();
	attr.func_info = (uintptr_t)&function;
	return bpf(BPF_PROG_LOAD, &attr);
}

int main(int argc, char **argv)
{
	static char packet[64];
	static union bpf_attr run, trace;

	if (argc < 2)
		return 2;
	run.test.prog_fd = load_program(0);
	if (argc > 2) {
		trace.raw_tracepoint.prog_fd = load_program((int)run.test.prog_fd);
		bpf(BPF_RAW_TRACEPOINT_OPEN, &trace);
	}
	run.test.data_in = (uintptr_t)packet;
	run.test.data_size_in = sizeof(packet);
	run.test.repeat = 10000;
	puts("ready");
	fflush(stdout);
	for (time_t end = time(NULL) + atol(argv[1]); time(NULL) <= end;)
		bpf(BPF_PROG_TEST_RUN, &run);
	return 0;
}
