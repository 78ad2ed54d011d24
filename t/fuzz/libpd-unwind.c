/* Unwinds made-up stacks through an object whose code and call-frame instructions are made up too.
 * The input is a byte of flags, four lengths and runs of instructions, and then 16-bit words that
 * stand for the registers, the kernel's chain and the stack. */
#include "base/buf.h"
#include "unwind/unwind.h"

enum {
	FUNCTIONS = 4,
	FUNCTION_SIZE = 32,
	CODE = 0x400,
	FRAMES = 0x800,
	REGISTERS = 33,
	CHAIN = 8,
	STACK = 0x70000,
	/* The object, anonymous code and a missing vDSO are mapped one after another. */
	MAPPING = 0x10000
};

struct headers {
	Elf64_Ehdr file;
	Elf64_Phdr segment;
	Elf64_Shdr sections[3];
	char names[16];
};

static struct pd_str take(struct pd_str *input, size_t len)
{
	struct pd_str taken = { input->ptr, PD_MIN(len, input->len) };

	*input = pd_str_between(taken.ptr + taken.len, input->ptr + input->len);
	return taken;
}

static unsigned take_number(struct pd_str *input, size_t size)
{
	struct pd_str bytes = take(input, size);
	unsigned number = 0;

	memcpy(&number, bytes.ptr, bytes.len);
	return number;
}

/* Mostly addresses that mean something. */
static uint64_t take_word(struct pd_str *input)
{
	unsigned number = take_number(input, 2), low = number & 0xff;

	switch (number >> 8 & 7) {
	case 0 ... 2:
		return MAPPING + CODE + low;
	case 3:
		return MAPPING * (2 + (low & 1)) + low;
	case 4 ... 5:
		return STACK + 8 * low;
	case 6:
		return low;
	default:
		return -(uint64_t)low;
	}
}

static void add_frames(struct pd_buf *image, struct pd_str *input, bool arm, bool signal)
{
	/* The usual CIE: the CFA and the return address as at a function's entry. */
	uint8_t common[] = {
		16, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1, 0, 0
	};

	if (arm)
		memcpy(common + 12, "\x1e\x0c\x1f\0\0", 6);
	if (signal) {
		memmove(common + 10, common + 9, sizeof(common) - 10);
		common[9] = 'S';
	}
	pd_buf_add(image, common, sizeof(common));
	for (uint64_t i = 0; i < FUNCTIONS; i++) {
		struct pd_str instructions = take(input, take_number(input, 1) % 32);
		uint32_t head[] = { 20 + instructions.len, image->len + 4 - FRAMES };
		uint64_t range[] = { CODE + i * FUNCTION_SIZE, FUNCTION_SIZE };

		pd_buf_add(image, head, sizeof(head));
		pd_buf_add(image, range, sizeof(range));
		pd_buf_add_str(image, instructions);
	}
}

static struct pd_elf *make_binary(struct pd_str *input, bool arm, bool signal)
{
	struct headers headers = {
		.file = { .e_ident = ELFMAG "\2\1\1",
			  .e_type = ET_DYN,
			  .e_machine = arm ? EM_AARCH64 : EM_X86_64,
			  .e_version = EV_CURRENT,
			  .e_phoff = offsetof(struct headers, segment),
			  .e_shoff = offsetof(struct headers, sections),
			  .e_phnum = 1,
			  .e_shnum = 3,
			  .e_shstrndx = 1 },
		.segment = { .p_type = PT_LOAD, .p_flags = PF_X, .p_filesz = FRAMES },
		.sections[1] = { .sh_type = SHT_STRTAB,
				 .sh_offset = offsetof(struct headers, names),
				 .sh_size = sizeof(headers.names) },
		.sections[2] = { .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = FRAMES },
		.names = "\0.eh_frame",
	};
	struct pd_buf image = { 0 };

	memset(pd_buf_room(&image, FRAMES), 0, FRAMES);
	image.len = FRAMES;
	memcpy(image.ptr + CODE + FUNCTIONS * FUNCTION_SIZE, input->ptr, PD_MIN(input->len, 128UL));
	add_frames(&image, input, arm, signal);
	headers.sections[2].sh_size = image.len - FRAMES;
	memcpy(image.ptr, &headers, sizeof(headers));
	return pd_elf_from_memory(image.ptr, image.len, "made-up");
}

static bool find_code(void *context, uint64_t address, struct pd_code *code)
{
	struct pd_object **objects = context;
	uint64_t index = address / MAPPING;

	if (index < 1 || index > 3)
		return false;
	*code = (struct pd_code){ .start = index * MAPPING,
				  .end = (index + 1) * MAPPING,
				  .object = objects[index - 1],
				  .is_file = index != 2,
				  .is_vdso = index == 3,
				  .image = (const void *)&objects[index - 1] };
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pd_str input = { (const char *)data, size };
	unsigned flags = take_number(&input, 1);
	enum pd_arch arch = flags & 1 ? PD_ARCH_AARCH64 : PD_ARCH_X86_64;
	struct pd_search search = { .no_cache = true };
	struct pd_objects *set = pd_objects_new(&search);
	struct pd_object *objects[] = { pd_objects_get(set, PD_STR("[made-up]"), NULL), NULL,
					pd_objects_get(set, PD_STR("[vdso]"), NULL) };
	struct pd_unwinder *unwinder = pd_unwinder_new();
	uint64_t registers[REGISTERS], chain[CHAIN], *stack;
	pd_locations frames = { 0 };
	size_t words;

	objects[0]->binary = make_binary(&input, flags & 1, flags & 2);
	for (size_t i = 0; i < REGISTERS; i++)
		registers[i] = take_word(&input);
	registers[flags & 1 ? 31 : 7] = STACK;
	for (size_t i = 0; i < CHAIN; i++)
		chain[i] = take_word(&input);
	words = input.len / 2;
	stack = pd_alloc(words, sizeof(*stack));
	for (size_t i = 0; i < words; i++)
		stack[i] = take_word(&input);

	pd_unwind(unwinder,
		  &(struct pd_unwind_input){
			  .arch = arch,
			  .register_mask = pd_arch_register_mask(arch),
			  .registers = registers,
			  .has_copy = !(flags & 32),
			  .stack = stack,
			  .stack_size = words * sizeof(*stack),
			  .stack_full = flags & 4,
			  .chain = chain,
			  .chain_count = flags & 8 ? CHAIN : 0,
			  .chain_full = flags & 16,
			  .find_code = find_code,
			  .context = objects,
		  },
		  &frames);
	/* Junk never passes for a caller. */
	for (size_t i = 1; i < frames.count; i++)
		if (frames.items[i].image &&
		    (frames.items[i].address < MAPPING || frames.items[i].address > 4 * MAPPING))
			abort();
	free(frames.items);
	free(stack);
	pd_unwinder_free(unwinder);
	pd_objects_free(set);
	return 0;
}
