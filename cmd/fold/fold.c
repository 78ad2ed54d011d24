#include "cmd/fold/fold.h"

static void add_id(struct pd_buf *out, struct pd_str id)
{
	pd_buf_add_str(out, pd_str_is(id, "-") ? PD_STR("?") : id);
}

/* The frame for "comm", "comm-PID" or "comm-PID/TID". */
static uint32_t root_of(struct fold *fold, const struct pd_sample *sample)
{
	const struct fold_style *style = &fold->style;
	struct pd_buf *task = &fold->task;
	uint32_t id;

	if (sample->format == PD_FORMAT_FOLDED || (style->no_comm && !style->pid && !style->tid))
		return PD_NO_ID;
	task->len = 0;
	if (!style->no_comm)
		pd_buf_add_str(task, sample->comm);
	if (style->pid || style->tid) {
		if (!style->no_comm)
			pd_buf_add_char(task, '-');
		add_id(task, sample->pid);
	}
	if (style->tid) {
		pd_buf_add_char(task, '/');
		add_id(task, sample->tid);
	}
	id = pd_strings_add(&fold->tasks, pd_buf_str(task));
	if (id == fold->root_by_task.count)
		pd_vec_push(&fold->root_by_task,
			    pd_stacks_add_comm(&fold->stacks, pd_buf_str(task)));
	return fold->root_by_task.items[id];
}

void fold_add(struct fold *fold, const struct pd_sample *sample)
{
	bool folded = sample->format == PD_FORMAT_FOLDED;
	struct pd_str digest = { (const char *)&sample->stack_digest,
				 sizeof(sample->stack_digest) };
	uint32_t root = root_of(fold, sample);
	uint32_t id = pd_digests_add(&fold->sum_ids, sample->stack_digest ? digest : sample->stack,
				     (uint64_t)root << 2 | sample->format);

	if (id == fold->sums.count)
		pd_vec_push(&fold->sums,
			    (struct fold_sum){ 0, root, pd_stacks_add(&fold->stacks, sample) });
	fold->sums.items[id].weight +=
		fold->style.count_samples && !folded ? PD_WEIGHT_ONE : sample->weight;
	fold->from_script |= sample->format == PD_FORMAT_SCRIPT;
}

void fold_release(struct fold *fold)
{
	free(fold->sums.items);
	pd_stacks_release(&fold->stacks);
	pd_digests_release(&fold->sum_ids);
	pd_buf_release(&fold->task);
	pd_strings_release(&fold->tasks);
	free(fold->root_by_task.items);
}
