/* The event syntax, against a hybrid machine's sysfs and a binary's probes; and USDT operands. */
#include <stdlib.h>

#include "event/list.h"
#include "event/usdt.h"

#define BINARY "/bin/true"

/* Probes would otherwise read whichever of this machine's files the fuzzer can name. */
static bool names_other_files(const char *text)
{
	for (const char *at = text; (at = strchr(at, ':')); at++) {
		struct pd_str before = pd_str_between(text, at);

		if ((pd_str_ends(before, "uprobe") || pd_str_ends(before, "uretprobe") ||
		     pd_str_ends(before, "usdt")) &&
		    strncmp(at, ":" BINARY ":", strlen(":" BINARY ":")))
			return true;
	}
	return false;
}

static void check_groups(const struct pd_event_list *list)
{
	for (size_t i = 0; i < list->all.count; i++) {
		size_t leader = list->all.items[i].leader;

		if (leader != i && (!i || leader != list->all.items[i - 1].leader))
			abort();
	}
}

static void parse_events(const char *text)
{
	struct pd_event_list list = { 0 };
	struct pd_error err = { 0 };

	if (pd_event_list_parse(&list, text, &err) < 0 ? list.all.count || !*err.text
						       : !list.all.count)
		abort();
	check_groups(&list);
	pd_event_list_filter(&list, text, &err);
	pd_event_list_release(&list);
}

static void parse_operands(const char *text, int machine)
{
	static struct pd_elf *binary;
	struct pd_buf fetches = { 0 }, types = { 0 };

	if (!binary)
		binary = pd_elf_open(BINARY, &(struct pd_error){ 0 });
	binary->header.e_machine = machine;
	pd_add_usdt_fetches(&fetches, &types, &(struct pd_usdt){ .operands = text }, binary, 0,
			    &(struct pd_prototype){ 0 });
	if (strchr(pd_buf_cstr(&fetches), '\n'))
		abort();
	pd_buf_release(&fetches);
	pd_buf_release(&types);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = pd_strndup((const char *)data, size);

	setenv("SYSFS_PATH", "t/fixtures/sysfs", 0);
	if (!names_other_files(text))
		parse_events(text);
	parse_operands(text, EM_X86_64);
	parse_operands(text, EM_AARCH64);
	free(text);
	return 0;
}
