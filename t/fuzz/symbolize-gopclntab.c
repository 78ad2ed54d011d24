/* Go's table of functions, asked about addresses that the input itself suggests. */
#include <assert.h>

#include "elf/go_table.h"
#include "symbols/lookup.h"

static void look_up(const struct pd_go_table *table, uint64_t address, struct pd_buf *text)
{
	struct pd_answer answer = { text, PD_STR("app"), PD_MARK_NONE };
	struct pd_go_function function;
	int32_t frame_size;

	if (!pd_go_function_at(table, address, &function))
		return;
	assert(function.start <= address && address < function.end);
	pd_go_frame_size(table, &function, address, &frame_size);
	text->len = 0;
	pd_answer_add_symbol(&answer, function.name, PD_NAME_SHORT);
	assert(memchr(text->ptr, ';', text->len) == text->ptr + text->len - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pd_buf text = { 0 };
	struct pd_go_table table;
	uint32_t offset;

	if (!pd_go_table_parse((struct pd_str){ (const char *)data, size }, 0x401000, &table))
		return 0;
	for (size_t at = 0; at + sizeof(offset) <= PD_MIN(size, 1024); at += sizeof(offset)) {
		memcpy(&offset, data + at, sizeof(offset));
		look_up(&table, table.text + offset + at % 3, &text);
	}
	pd_buf_release(&text);
	return 0;
}
