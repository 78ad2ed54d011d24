/* Compares two profiles made of arbitrary names, in every form of output. */
#include <assert.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/display.h"
#include "base/file.h"
#include "cmd/diff/print.h"
#include "cmd/diff/wording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each line is "BEFORE|AFTER". The first stack keeps the run from being empty, and the weights come
 * from the lengths. Returns a path to the descriptor. */
static char *write_side(struct pd_str text, enum side side, int fd)
{
	struct pd_buf folded = { 0 };
	struct pd_str line, stack;

	pd_buf_add_text(&folded, "app 1\napp;main 1\n");
	while (pd_str_split(&text, '\n', &line)) {
		pd_str_split(&line, '|', &stack);
		if (side == AFTER && line.ptr)
			stack = line;
		pd_buf_add_text(&folded, "app;");
		pd_buf_add_str(&folded, stack);
		pd_buf_printf(&folded, " %zu\n", stack.len % 7);
	}
	pd_write_all(fd, folded.ptr, folded.len);
	pd_buf_release(&folded);
	return pd_format("/proc/self/fd/%d", fd);
}

static void compare(const struct runs *runs)
{
	struct comparison comparison = { .margin = 5, .min_share = 1 };
	struct pd_buf findings = { 0 };
	double self_sum = 0;
	struct gate gate;

	comparison_make(&comparison, runs);
	for (size_t i = 0; i < comparison.rows.count; i++)
		self_sum += comparison.rows.items[i].self.before;
	assert(fabs(self_sum / comparison.whole.total.before - 1) < 1e-9);
	gate_decide(&gate, &comparison);
	add_findings(&findings,
		     &(struct wording){ &comparison, &gate, .add_name = pd_add_printable });
	print_report(&comparison, &gate, &(struct listing){ .limit = SIZE_MAX });
	print_report(&comparison, NULL,
		     &(struct listing){ SIZE_MAX, .all = true, .markdown = true });
	print_json(&comparison, &gate, SIZE_MAX);
	print_folded(runs);
	pd_buf_release(&findings);
	gate_release(&gate);
	comparison_release(&comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct runs runs = { .normalize = size & 1,
			     .no_comm = size & 2,
			     .names.strip_hex = size & 4 };
	struct pd_str text = { (const char *)data, size };
	int fds[SIDES] = { memfd_create("before", 0), memfd_create("after", 0) };
	char *before = write_side(text, BEFORE, fds[BEFORE]);
	char *after = write_side(text, AFTER, fds[AFTER]);

	runs_read(&runs, before, after);
	pair_lone_names(&runs);
	compare(&runs);

	runs_release(&runs);
	free(before);
	free(after);
	close(fds[BEFORE]);
	close(fds[AFTER]);
	return 0;
}
