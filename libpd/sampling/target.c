#include "sampling/target.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "procfs/cgroups.h"
#include "sampling/open.h"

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

static int open_cgroup(struct pd_target *target, const char *name, struct pd_error *err)
{
	if (target->cgroup)
		return pd_fail(err,
			       "give -G once; for several cgroups, use -a and pd-top --by cgroup");
	if (!(target->cgroup = pd_cgroup_find(name, err)))
		return -1;
	target->cgroup_fd = open(target->cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return target->cgroup_fd < 0 ? pd_fail(err, "%s: %m", target->cgroup) : 0;
}

int pd_target_option(struct pd_target *target, int key, const char *argument, struct pd_error *err)
{
	switch (key) {
	case PD_OPTION_CHILDREN:
		target->children = true;
		return 0;
	case PD_OPTION_COMM:
		return pd_selection_add_names(&target->selection, argument, err);
	case 'u':
		return pd_selection_set_user(&target->selection, argument, err);
	case 'G':
		return open_cgroup(target, argument, err);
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
		return add_ids(key == 'p' ? &target->pids : &target->tids, key, argument, err);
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

static void note_descendants(const struct pd_target *target)
{
	pd_task_ids family = { 0 };

	pd_target_processes(target, &family);
	pd_add_descendants(&family);
	if (family.count > target->pids.count)
		target->note(
			"-p leaves out %zu running descendant%s, such as %d; --children adds %s",
			family.count - target->pids.count,
			family.count > target->pids.count + 1 ? "s" : "",
			family.items[target->pids.count],
			family.count > target->pids.count + 1 ? "them" : "it");
	free(family.items);
}

/* Without the right to see every task, a recorder can only follow those that match now. */
static int settle_selection(struct pd_target *target, struct pd_error *err)
{
	bool sees_later = target->cgroup || !target->can_filter || pd_can_open_cpus();
	pd_task_ids now = { 0 };

	target->scope = target->cgroup || (target->can_filter && sees_later) ? PD_SCOPE_CPUS
									     : PD_SCOPE_TASKS;
	pd_target_processes(target, &now);
	if (!now.count && !sees_later)
		return pd_fail(
			err,
			"no process matches; waiting for one needs root, or kernel.perf_event_paranoid at 0");
	if (!now.count && target->note)
		target->note("no process matches yet; those that start later will be measured");
	if (!sees_later && target->note)
		target->note(
			"only the %zu that match now, and their children, are measured; later ones need root, or kernel.perf_event_paranoid at 0",
			now.count);
	if (sees_later)
		free(now.items);
	else
		target->pids = now;
	return 0;
}

int pd_target_settle(struct pd_target *target, bool has_workload, struct pd_error *err)
{
	bool has_tasks = target->pids.count || target->tids.count;
	bool selects = pd_selects(&target->selection) || target->cgroup;

	if (has_tasks && target->all)
		return pd_fail(err, "-a means every task, so it cannot go with -p or -t");
	if (has_tasks && selects)
		return pd_fail(
			err,
			"--comm, -u and -G choose the processes, so they cannot go with -p or -t");
	if (target->cgroup && pd_selects(&target->selection) && !target->can_filter)
		return pd_fail(err, "-G cannot go with --comm or -u here");
	if (target->children && !target->pids.count)
		return pd_fail(err, "--children needs -p");
	if (has_tasks)
		target->scope = PD_SCOPE_TASKS;
	else if (target->all || target->some_cpus)
		target->scope = PD_SCOPE_CPUS;
	else if (!has_workload && !selects)
		return pd_fail(err, "nothing to measure; give a command, -a, -C, -p or -t");
	if (check_tasks(target, err) < 0 || settle_cpus(target, err) < 0)
		return -1;
	if (target->children)
		pd_add_descendants(&target->pids);
	else if (target->pids.count && target->note)
		note_descendants(target);
	return selects ? settle_selection(target, err) : 0;
}

void pd_target_processes(const struct pd_target *target, pd_task_ids *pids)
{
	pd_task_ids candidates = { 0 };

	for (size_t i = 0; i < target->pids.count; i++)
		pd_vec_push(pids, target->pids.items[i]);
	if (target->children)
		pd_add_descendants(pids);
	if (target->cgroup)
		pd_cgroup_processes(target->cgroup, &candidates);
	else if (pd_selects(&target->selection) && !target->pids.count)
		pd_list_processes(&candidates);
	for (size_t i = 0; i < candidates.count; i++)
		if (pd_selection_has_process(&target->selection, candidates.items[i]))
			pd_vec_push(pids, candidates.items[i]);
	free(candidates.items);
}

void pd_target_threads(const struct pd_target *target, pd_task_ids *tids)
{
	pd_task_ids pids = { 0 };

	pd_target_processes(target, &pids);
	for (size_t i = 0; i < pids.count; i++)
		pd_list_threads(pids.items[i], tids);
	for (size_t i = 0; i < target->tids.count; i++)
		if (!pd_task_ids_has(tids, target->tids.items[i]))
			pd_vec_push(tids, target->tids.items[i]);
	free(pids.items);
}

bool pd_target_ended(const struct pd_target *target)
{
	/* A unit that restarts gets a new cgroup under the old name. */
	if (target->cgroup)
		return faccessat(target->cgroup_fd, "cgroup.procs", F_OK, 0) < 0;
	for (size_t i = 0; i < target->pids.count; i++)
		if (pd_process_runs(target->pids.items[i]))
			return false;
	for (size_t i = 0; i < target->tids.count; i++)
		if (pd_thread_runs(target->tids.items[i]))
			return false;
	return target->pids.count || target->tids.count;
}
