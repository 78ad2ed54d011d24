#include <inttypes.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf/compose.h"
#include "procfs/kallsyms.h"
#include "sampling/synthesize.h"

enum {
	MAX_FUNCTIONS = 256, /* in one program: the verifier's limit */
	MAX_NAME_SIZE = 512,
	/* The types of program that are called through a trampoline, as bits: XDP, tracing,
	 * struct_ops and LSM. */
	TRAMPOLINE_TYPES = 1 << 6 | 1 << 26 | 1 << 27 | 1 << 29,
};

/* The start of Linux 5.0's struct bpf_prog_info, most of which older headers lack. */
struct program_info {
	uint32_t type, id;
	uint8_t tag[BPF_TAG_SIZE];
	uint32_t jited_prog_len, unused[11];
	char name[BPF_OBJ_NAME_LEN];
	uint32_t unused_too[6], nr_jited_ksyms, nr_jited_func_lens;
	uint64_t jited_ksyms, jited_func_lens;
	uint32_t btf_id, func_info_rec_size;
	uint64_t func_info;
	uint32_t nr_func_info, line_info[8], nr_prog_tags;
	uint64_t prog_tags;
};

struct function_info {
	uint32_t instruction, type_id;
};

/* Of a program's type information, or BTF. The offsets count from the header's end. */
struct btf_header {
	uint32_t magic_and_version, size, types_at, types_size, strings_at;
};

struct btf_type {
	uint32_t name_at, info, size;
};

struct program {
	struct program_info info;
	uint64_t addresses[MAX_FUNCTIONS];
	uint32_t lengths[MAX_FUNCTIONS];
	uint8_t tags[MAX_FUNCTIONS][BPF_TAG_SIZE];
	struct function_info functions[MAX_FUNCTIONS];
};

/* A program's type information, which has the whole names of its functions. */
struct types {
	uint32_t id;
	char *bytes;
	PD_VEC(const char *) names; /* by type id less 1 */
};

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static bool get_info(enum bpf_cmd opening, uint32_t id, void *info, size_t size)
{
	union bpf_attr attr;
	bool got;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.start_id = id;
	fd = bpf(opening, &attr);
	if (fd < 0)
		return false;
	attr.info.bpf_fd = fd;
	attr.info.info_len = size;
	attr.info.info = (uintptr_t)info;
	got = bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) == 0;
	close(fd);
	return got;
}

/* The 32-bit words that follow a type's head; -1 for a kind that is newer than pd. */
static int words_after(const struct btf_type *type)
{
	static const struct {
		uint8_t fixed, per_member;
	} kinds[] = {
		[1] = { 1, 0 },	 /* integer */
		[3] = { 3, 0 },	 /* array */
		[4] = { 0, 3 },	 /* struct */
		[5] = { 0, 3 },	 /* union */
		[6] = { 0, 2 },	 /* enum */
		[13] = { 0, 2 }, /* prototype */
		[14] = { 1, 0 }, /* variable */
		[15] = { 0, 3 }, /* data section */
		[17] = { 1, 0 }, /* declaration tag */
		[19] = { 0, 3 }, /* 64-bit enum */
	};
	uint32_t kind = type->info >> 24 & 0x1f;
	int members = (uint16_t)type->info;

	return kind < PD_COUNT(kinds) ? kinds[kind].fixed + kinds[kind].per_member * members : -1;
}

/* The kernel has verified these bytes. */
static void index_names(struct types *types)
{
	const struct btf_header *header = (const void *)types->bytes;
	const char *body = types->bytes + header->size;
	int words = 0;

	for (size_t at = 0; at < header->types_size && words >= 0;) {
		const struct btf_type *type = (const void *)(body + header->types_at + at);

		pd_vec_push(&types->names, body + header->strings_at + type->name_at);
		words = words_after(type);
		at += sizeof(*type) + 4 * words;
	}
}

static void load_types(struct types *types, uint32_t id)
{
	struct bpf_btf_info info = { 0 };

	if (id == types->id)
		return;
	types->id = id;
	types->names.count = 0;
	if (!id || !get_info(BPF_BTF_GET_FD_BY_ID, id, &info, sizeof(info)))
		return;
	types->bytes = pd_realloc(types->bytes, info.btf_size, 1);
	info = (struct bpf_btf_info){ .btf = (uintptr_t)types->bytes, .btf_size = info.btf_size };
	if (get_info(BPF_BTF_GET_FD_BY_ID, id, &info, sizeof(info)))
		index_names(types);
}

static bool load_program(struct program *program, uint32_t id)
{
	program->info = (struct program_info){
		.nr_jited_ksyms = MAX_FUNCTIONS,
		.jited_ksyms = (uintptr_t)program->addresses,
		.nr_jited_func_lens = MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)program->lengths,
		.nr_prog_tags = MAX_FUNCTIONS,
		.prog_tags = (uintptr_t)program->tags,
		.nr_func_info = MAX_FUNCTIONS,
		.func_info_rec_size = sizeof(struct function_info),
		.func_info = (uintptr_t)program->functions,
	};
	/* The kernel clears the pointer where addresses are hidden. */
	return get_info(BPF_PROG_GET_FD_BY_ID, id, &program->info, sizeof(program->info)) &&
	       program->info.jited_ksyms && program->info.jited_prog_len;
}

static const char *function_name(const struct program *program, const struct types *types,
				 size_t index)
{
	if (index < program->info.nr_func_info &&
	    program->functions[index].type_id - 1 < types->names.count)
		return types->names.items[program->functions[index].type_id - 1];
	return program->info.nr_jited_ksyms > 1 && index ? "F" : program->info.name;
}

static void add_symbol(struct pd_buf *out, uint64_t address, uint32_t length, struct pd_str name)
{
	size_t start = pd_compose_begin(out, PERF_RECORD_KSYMBOL, 0);
	const uint16_t type_and_flags[] = { PERF_RECORD_KSYMBOL_TYPE_BPF, 0 };

	pd_compose_u64(out, address);
	pd_compose_u32(out, length);
	pd_buf_add(out, type_and_flags, sizeof(type_and_flags));
	pd_compose_text(out, name);
	pd_compose_end_with(out, start, (struct pd_sample_id){ 0 });
}

/* Named as in /proc/kallsyms: bpf_prog_TAG_NAME. */
static void add_function(struct pd_buf *out, const struct program *program, size_t index,
			 const char *function)
{
	char *name = pd_format("bpf_prog_%016" PRIx64 "%s%.*s",
			       pd_load_u64(program->tags[index], PD_FROM_BIG_ENDIAN),
			       *function ? "_" : "", MAX_NAME_SIZE, function);

	add_symbol(out, program->addresses[index], program->lengths[index], pd_str(name));
	free(name);
}

/* Only kallsyms has trampolines and dispatchers, and without their sizes: each takes a page at
 * most, and ends where other BPF code begins. */
static void add_trampolines(struct pd_buf *out)
{
	PD_VEC(struct pd_kallsym) code = { 0 };
	struct pd_arena names = { 0 };
	struct pd_kallsyms list;
	struct pd_kallsym symbol;
	struct pd_error ignored;

	if (pd_kallsyms_open(&list, PD_KALLSYMS, &ignored) < 0)
		return;
	while (pd_kallsyms_next(&list, &symbol, &ignored) > 0) {
		if (symbol.address && pd_str_is(symbol.module, "bpf")) {
			symbol.name.ptr = pd_arena_copy(&names, symbol.name.ptr, symbol.name.len);
			pd_vec_push(&code, symbol);
		}
	}
	for (size_t i = 0; i < code.count; i++) {
		uint64_t start = code.items[i].address, length = getpagesize();

		if (pd_str_starts(code.items[i].name, "bpf_prog_"))
			continue;
		for (size_t other = 0; other < code.count; other++)
			if (code.items[other].address > start)
				length = PD_MIN(length, code.items[other].address - start);
		add_symbol(out, start, length, code.items[i].name);
	}
	pd_kallsyms_close(&list);
	pd_arena_release(&names);
	free(code.items);
}

void pd_synthesize_bpf(struct pd_buf *out)
{
	struct types types = { 0 };
	struct program program = { 0 };
	bool has_trampolines = false;
	union bpf_attr search;

	memset(&search, 0, sizeof(search));
	for (; bpf(BPF_PROG_GET_NEXT_ID, &search) == 0; search.start_id = search.next_id) {
		if (!load_program(&program, search.next_id))
			continue;
		has_trampolines |=
			program.info.type < 31 && TRAMPOLINE_TYPES >> program.info.type & 1;
		load_types(&types, program.info.btf_id);
		for (size_t i = 0; i < PD_MIN(program.info.nr_jited_ksyms, MAX_FUNCTIONS); i++)
			add_function(out, &program, i, function_name(&program, &types, i));
	}
	if (has_trampolines) /* kallsyms is slow to read */
		add_trampolines(out);
	free(types.bytes);
	free(types.names.items);
}
