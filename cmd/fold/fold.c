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
	if (!task->len || !pd_str_equal(pd_buf_str(task), pd_buf_str(&fold->last_task))) {
		fold->last_task.len = 0;
		pd_buf_add_str(&fold->last_task, pd_buf_str(task));
		fold->last_root = pd_stacks_add_comm(&fold->stacks, pd_buf_str(task));
	}
	return fold->last_root;
}

void fold_add(struct fold *fold, const struct pd_sample *sample)
{
	uint32_t key[] = { root_of(fold, sample), pd_stacks_add(&fold->stacks, sample) };
	uint32_t id =
		pd_digests_add(&fold->sum_ids, (struct pd_str){ (char *)key, sizeof(key) }, 0);
	bool counted = fold->style.count_samples && sample->format != PD_FORMAT_FOLDED;

	if (id == fold->sums.count)
		pd_vec_push(&fold->sums, (struct fold_sum){ 0, key[0], key[1] });
	fold->sums.items[id].weight += counted ? PD_WEIGHT_ONE : sample->weight;
}

void fold_release(struct fold *fold)
{
	free(fold->sums.items);
	pd_stacks_release(&fold->stacks);
	pd_digests_release(&fold->sum_ids);
	pd_buf_release(&fold->task);
	pd_buf_release(&fold->last_task);
}
