#include "cmd/annotate/objdump.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/load.h"
#include "cli/run.h"
#include "symbols/names/demangle.h"

/* Otherwise objdump opens whatever debug files the binary names, and asks servers for them. */
#define NO_OTHER_FILES "--dwarf=no-follow-links"

#ifdef __aarch64__
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_X86_64
#endif

enum {
	MAX_CODE_BYTES = 16 << 20,
	/* objdump does not decode an instruction that runs past the address where it must stop. */
	MAX_INSTRUCTION_BYTES = 16,
	OPERAND_COLUMN = 7
};

/* An operand such as "1190 <burn+0x20>". */
struct reference {
	struct pd_str before, label, after;
	uint64_t address;
};

static bool find_reference(struct pd_str text, struct reference *reference)
{
	const char *open = memmem(text.ptr, text.len, " <", 2), *digits = open, *close;
	const char *end = text.ptr + text.len;

	close = open ? memrchr(open, '>', (size_t)(end - open)) : NULL;
	if (!close)
		return false;
	while (digits > text.ptr && isxdigit((unsigned char)digits[-1]))
		digits--;
	reference->before = pd_str_between(text.ptr, open);
	reference->label = pd_str_between(open + 2, close);
	reference->after = pd_str_between(close + 1, end);
	return pd_str_to_hex(pd_str_between(digits, open), &reference->address);
}

/* Calls and loads may name an address in the routine too. */
static bool is_jump(struct pd_str text)
{
	static const char *const others[] = { "call", "bl ", "adr", "ldr" };

	for (size_t i = 0; i < PD_COUNT(others); i++)
		if (pd_str_starts(text, others[i]))
			return false;
	return !memmem(text.ptr, text.len, "# ", 2);
}

/* objdump names an address after the nearest symbol that it knows, however far off that is. */
static void add_label(struct pd_buf *out, const struct binary *binary,
		      const struct reference *reference)
{
	const struct pd_symbol *symbol = pd_symbols_at(&binary->symbols, reference->address);
	struct pd_str label = reference->label;

	if (!symbol &&
	    (memmem(label.ptr, label.len, "+0x", 3) || memmem(label.ptr, label.len, "-0x", 3)))
		return;
	pd_buf_add_text(out, " <");
	pd_add_demangled(out, symbol ? pd_str(symbol->name) : label, PD_NAME_SHORT);
	if (symbol && symbol->address != reference->address)
		pd_buf_printf(out, "+0x%" PRIx64, reference->address - symbol->address);
	pd_buf_add_char(out, '>');
}

/* Single spaces, except that the operands line up. */
static void add_spaced(struct pd_buf *out, struct pd_str text)
{
	for (size_t i = 0; i < text.len; i++) {
		if (!isblank((unsigned char)text.ptr[i])) {
			pd_buf_add_char(out, text.ptr[i]);
			continue;
		}
		while (out->len && (out->len < OPERAND_COLUMN || out->ptr[out->len - 1] != ' '))
			pd_buf_add_char(out, ' ');
	}
}

static void add_instruction(struct listing *listing, uint64_t address, struct pd_str text)
{
	const struct routine *routine = listing->routine;
	struct instruction instruction = { .address = address };
	struct pd_buf spaced = { 0 }, shown = { 0 };
	struct reference reference;

	add_spaced(&spaced, text);
	if (find_reference(pd_buf_str(&spaced), &reference)) {
		instruction.jumps_to = reference.address;
		instruction.is_jump = reference.address >= routine->start &&
				      reference.address < routine->end && is_jump(reference.before);
		pd_buf_add_str(&shown, reference.before);
		if (!instruction.is_jump)
			add_label(&shown, routine->binary, &reference);
		pd_buf_add_str(&shown, reference.after);
	}
	text = pd_buf_str(shown.len ? &shown : &spaced);
	instruction.text = pd_arena_copy(&listing->texts, text.ptr, text.len);
	pd_vec_push(&listing->instructions, instruction);
	pd_buf_release(&spaced);
	pd_buf_release(&shown);
}

void objdump_parse(struct listing *listing, struct pd_str output)
{
	uint64_t lowest = listing->routine->start, address;
	struct pd_str line, digits;

	while (pd_str_split(&output, '\n', &line)) {
		pd_str_split(&line, ':', &digits);
		if (!line.len || !isblank((unsigned char)*line.ptr) ||
		    !pd_str_to_hex(pd_str_trim(digits), &address) || address < lowest ||
		    address >= listing->routine->end)
			continue;
		add_instruction(listing, address, pd_str_trim(line));
		lowest = address + 1;
	}
}

static int explain_failure(const struct objdump *objdump, const struct pd_elf *code,
			   struct pd_str messages, struct pd_error *err)
{
	struct pd_str first = PD_STR("");

	pd_str_split(&messages, '\n', &first);
	return pd_fail(err,
		       "%s found no instructions in %s (%.*s); for another architecture, name its "
		       "objdump with --objdump",
		       objdump->program, code->path,
		       PD_STR_ARG(first.len ? first : PD_STR("no message")));
}

/* The very file that was checked; or, if that has no path or was unpacked, a copy. */
static int open_code(const struct pd_elf *code, struct pd_error *err)
{
	struct stat status;
	int fd = pd_open_regular(code->path, &status);

	if (fd >= 0 && status.st_dev == code->status.st_dev && status.st_ino == code->status.st_ino)
		return fd;
	if (fd >= 0)
		close(fd);
	return pd_memory_file((struct pd_str){ code->image, code->size }, err);
}

static int run(const struct objdump *objdump, struct listing *listing, struct pd_error *err)
{
	const struct routine *routine = listing->routine;
	const struct pd_elf *code = routine->binary->code;
	struct pd_buf output = { 0 }, messages = { 0 };
	char start[48], stop[48];
	const char *argv[] = { objdump->program,
			       "-d",
			       "-z",
			       "--no-show-raw-insn",
			       NO_OTHER_FILES,
			       start,
			       stop,
			       "/proc/self/fd/0",
			       objdump->style ? "-M" : NULL,
			       objdump->style,
			       NULL };
	struct pd_error failure;
	int input, status;
	bool intact;

	snprintf(start, sizeof(start), "--start-address=0x%" PRIx64, routine->start);
	snprintf(stop, sizeof(stop), "--stop-address=0x%" PRIx64,
		 routine->end + MAX_INSTRUCTION_BYTES);
	input = open_code(code, err);
	if (input < 0)
		return -1;
	status = pd_run(argv, input, &output, &messages, &failure);
	intact = pd_elf_intact(code);
	if (status == 0 && intact)
		objdump_parse(listing, pd_buf_str(&output));
	if (!intact)
		pd_error_set(err, 0, "%s changed while it was being read", code->path);
	else if (status < 0)
		pd_error_set(err, 0, "%s; install binutils, or name a program with --objdump",
			     failure.text);
	else if (!listing->instructions.count)
		explain_failure(objdump, code, pd_buf_str(&messages), err);
	pd_buf_release(&output);
	pd_buf_release(&messages);
	return listing->instructions.count ? 0 : -1;
}

/* As objdump would print it, with the target of a branch or an address as "1190 <+0x>". */
static void add_arm_line(struct pd_buf *out, const cs_insn *instruction)
{
	const char *name = instruction->mnemonic, *operands = instruction->op_str;
	const char *last = strrchr(operands, '#');
	bool has_target = last && !strncmp(last, "#0x", 3) &&
			  (!strcmp(name, "b") || !strcmp(name, "bl") || !strncmp(name, "b.", 2) ||
			   !strncmp(name, "cb", 2) || !strncmp(name, "tbz", 3) ||
			   !strncmp(name, "tbnz", 4) || !strncmp(name, "adr", 3));

	pd_buf_printf(out, "%" PRIx64 ":\t%s\t", instruction->address, name);
	if (has_target)
		pd_buf_printf(out, "%.*s%s <+0x>\n", (int)(last - operands), operands, last + 3);
	else
		pd_buf_printf(out, "%s\n", operands);
}

/* Every instruction has 4 bytes, so one that Capstone does not know harms no other. */
static bool disassemble_arm(struct listing *listing)
{
	const struct routine *routine = listing->routine;
	struct pd_buf text = { 0 };
	struct pd_str bytes;
	uint64_t offset;
	csh capstone;

	if (!pd_elf_offset(routine->binary->code, routine->start, &offset) ||
	    cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &capstone))
		return false;
	bytes = pd_elf_bytes(routine->binary->code, offset,
			     (routine->end - routine->start + 3) / 4 * 4);
	for (size_t at = 0; at < bytes.len; at += 4) {
		cs_insn *instruction;

		if (cs_disasm(capstone, (const uint8_t *)bytes.ptr + at, 4, routine->start + at, 1,
			      &instruction)) {
			add_arm_line(&text, instruction);
			cs_free(instruction, 1);
		} else {
			pd_buf_printf(&text, "%" PRIx64 ":\t.inst\t0x%08x\n", routine->start + at,
				      pd_load_u32(bytes.ptr + at, PD_FROM_LITTLE_ENDIAN));
		}
	}
	if (pd_elf_intact(routine->binary->code))
		objdump_parse(listing, pd_buf_str(&text));
	pd_buf_release(&text);
	cs_close(&capstone);
	return listing->instructions.count;
}

int objdump_disassemble(const struct objdump *objdump, struct listing *listing,
			struct pd_error *err)
{
	const struct routine *routine = listing->routine;
	bool is_arm = routine->binary->code->header.e_machine == EM_AARCH64;
	struct objdump own = { "objdump", objdump->style };
	struct objdump cross = { is_arm ? "aarch64-linux-gnu-objdump" : "x86_64-linux-gnu-objdump",
				 objdump->style };
	struct pd_error ignored;

	if (routine->end - routine->start > MAX_CODE_BYTES)
		return pd_fail(err, "its code passes the limit of %d MB", MAX_CODE_BYTES >> 20);
	if (objdump->program || routine->binary->code->header.e_machine == HOST_MACHINE)
		return run(objdump->program ? objdump : &own, listing, err);
	return run(&own, listing, err) == 0 || run(&cross, listing, &ignored) == 0 ||
			       (is_arm && disassemble_arm(listing))
		       ? 0
		       : -1;
}
