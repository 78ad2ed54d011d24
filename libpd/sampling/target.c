#include "sampling/target.h"

#include <limits.h>

static int add_ids(pd_task_ids *ids, int letter, const char *argument, struct pd_error *err)
{
	struct pd_str rest = pd_str(argument), word;
	bool any = false;
	uint64_t id;

	/* Blanks separate too, so that the output of pidof or pgrep can be passed as it is. */
	while (rest.len) {
		word = (struct pd_str){ rest.ptr, strcspn(rest.ptr, ", \t\r\n") };
		rest = pd_str(rest.ptr + word.len + (word.len < rest.len));
		if (!word.len)
			continue;
		any = pd_str_to_u64(word, &id) && id > 0 && id <= INT_MAX;
		if (!any)
			break;
		if (!pd_task_ids_has(ids, id))
			pd_vec_push(ids, id);
	}
	if (!any)
		return pd_fail(err, "-%c takes a list of ids such as 812,813, not '%s'", letter,
			       argument);
	return 0;
}

int pd_target_option(struct pd_target *target, int letter, const char *argument,
		     struct pd_error *err)
{
	switch (letter) {
	case 'a':
		target->all = true;
		return 0;
	case 'C':
		target->some_cpus = true;
		if (!pd_cpus_parse(&target->cpus, pd_str(argument)) ||
		    !pd_cpus_count(&target->cpus))
			return pd_fail(err, "-C takes a list of CPUs such as 0-3,8, not '%s'",
				       argument);
		return 0;
	default:
		return add_ids(letter == 'p' ? &target->pids : &target->tids, letter, argument,
			       err);
	}
}

static int settle_cpus(struct pd_target *target, struct pd_error *err)
{
	if (pd_cpus_read(&target->online, PD_ONLINE_CPUS, err) < 0)
		return -1;
	if (!target->some_cpus)
		target->cpus = target->online;
	pd_cpus_each(cpu, &target->cpus)
		if (!pd_cpus_has(&target->online, cpu))
			return pd_fail(err, "CPU %d is offline or absent; lscpu lists those online",
				       cpu);
	return 0;
}

static int check_tasks(const struct pd_target *target, struct pd_error *err)
{
	struct pd_task_status status;

	for (size_t i = 0; i < target->pids.count; i++) {
		pid_t pid = target->pids.items[i];

		if (!pd_process_runs(pid) || !pd_task_status(pid, &status))
			return pd_fail(err, "there is no process %d", pid);
		if (status.pid != pid)
			return pd_fail(err, "%d is a thread of process %d; use -t %d or -p %d", pid,
				       status.pid, pid, status.pid);
	}
	for (size_t i = 0; i < target->tids.count; i++)
		if (!pd_thread_runs(target->tids.items[i]))
			return pd_fail(err, "there is no thread %d", target->tids.items[i]);
	return 0;
}

int pd_target_settle(struct pd_target *target, bool has_workload, struct pd_error *err)
{
	bool has_tasks = target->pids.count || target->tids.count;

	if (has_tasks && target->all)
		return pd_fail(err, "-a means every task, so it cannot go with -p or -t");
	if (has_tasks)
		target->scope = PD_SCOPE_TASKS;
	else if (target->all || target->some_cpus)
		target->scope = PD_SCOPE_CPUS;
	else if (!has_workload)
		return pd_fail(err, "nothing to measure; give a command, -a, -C, -p or -t");
	return check_tasks(target, err) < 0 ? -1 : settle_cpus(target, err);
}

void pd_target_threads(const struct pd_target *target, pd_task_ids *tids)
{
	for (size_t i = 0; i < target->pids.count; i++)
		pd_list_threads(target->pids.items[i], tids);
	for (size_t i = 0; i < target->tids.count; i++)
		if (!pd_task_ids_has(tids, target->tids.items[i]))
			pd_vec_push(tids, target->tids.items[i]);
}

bool pd_target_ended(const struct pd_target *target)
{
	for (size_t i = 0; i < target->pids.count; i++)
		if (pd_process_runs(target->pids.items[i]))
			return false;
	for (size_t i = 0; i < target->tids.count; i++)
		if (pd_thread_runs(target->tids.items[i]))
			return false;
	return target->scope == PD_SCOPE_TASKS;
}
