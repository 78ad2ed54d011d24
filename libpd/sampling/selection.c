#include "sampling/selection.h"

#include <fnmatch.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "procfs/tasks.h"

#define NO_USER ((uid_t)-1)
/* A process can change its user with no record of that. */
#define RECHECK (50 * PD_MILLISECOND)
#define KEPT (10 * PD_SECOND)

enum {
	COMM_BYTES = 15 /* the kernel cuts a name to this */
};

struct owner {
	uid_t uid;
	uint64_t checked;
};

int pd_selection_add_names(struct pd_selection *selection, const char *list, struct pd_error *err)
{
	struct pd_str rest = pd_str(list), name;

	while (pd_str_split(&rest, ',', &name)) {
		if (!name.len)
			return pd_fail(err, "--comm takes names with commas between them, not '%s'",
				       list);
		if (!memchr(name.ptr, '*', name.len))
			name.len = PD_MIN(name.len, COMM_BYTES);
		pd_vec_push(&selection->names.all, pd_strndup(name.ptr, name.len));
	}
	return 0;
}

/* A static program cannot load the name services. */
static bool find_user(const char *name, uid_t *uid)
{
	const struct passwd *user = NULL;

#ifdef PD_STATIC
	FILE *users = fopen("/etc/passwd", "re");

	while (users && (user = fgetpwent(users)) && strcmp(user->pw_name, name))
		;
	if (users)
		fclose(users);
#else
	user = getpwnam(name);
#endif
	*uid = user ? user->pw_uid : NO_USER;
	return user;
}

int pd_selection_set_user(struct pd_selection *selection, const char *user, struct pd_error *err)
{
	uint64_t number;

	if (selection->has_user)
		return pd_fail(err, "give -u once");
	selection->has_user = true;
	if (pd_str_to_u64(pd_str(user), &number) && number < NO_USER)
		selection->uid = number;
	else if (!find_user(user, &selection->uid))
		return pd_fail(err, "there is no user '%s'", user);
	return 0;
}

static bool has_name(const struct pd_selection *selection, struct pd_str name)
{
	char text[COMM_BYTES + 1] = "";

	snprintf(text, sizeof(text), "%.*s", PD_STR_ARG(name));
	for (size_t i = 0; i < selection->names.all.count; i++) {
		const char *wanted = selection->names.all.items[i];

		if (strchr(wanted, '*') ? !fnmatch(wanted, text, 0) : !strcmp(wanted, text))
			return true;
	}
	return !selection->names.all.count;
}

static uid_t user_of(pid_t pid, uid_t otherwise)
{
	struct pd_task_status status;

	return pd_task_status(pid, &status) ? status.uid : otherwise;
}

bool pd_selection_has_process(const struct pd_selection *selection, pid_t pid)
{
	struct pd_buf name = { 0 };
	bool has = pid != getpid() && pd_task_read(pid, "comm", &name) &&
		   has_name(selection, (struct pd_str){ name.ptr, name.len - 1 }) &&
		   (!selection->has_user || user_of(pid, NO_USER) == selection->uid);

	pd_buf_release(&name);
	return has;
}

static void sweep(struct pd_owners *owners, uint64_t now)
{
	struct pd_map kept = { 0 };

	for (size_t i = 0; i < owners->by_pid.capacity; i++) {
		struct owner *owner = owners->by_pid.slots[i].value;

		if (owner && owner->checked + KEPT > now)
			pd_map_put(&kept, owners->by_pid.slots[i].key, owner);
		else
			free(owner);
	}
	pd_map_release(&owners->by_pid, NULL);
	*owners = (struct pd_owners){ kept, now + KEPT };
}

/* It is read again unless that was done since `fresh`. */
static struct owner *owner_of(struct pd_owners *owners, pid_t pid, uint64_t fresh)
{
	struct owner *owner = pd_map_get(&owners->by_pid, pid);

	if (!owner) {
		owner = pd_alloc(1, sizeof(*owner));
		owner->uid = NO_USER;
		pd_map_put(&owners->by_pid, pid, owner);
	}
	if (owner->checked <= fresh)
		*owner = (struct owner){ user_of(pid, owner->uid), pd_clock(CLOCK_MONOTONIC) };
	return owner;
}

void pd_owners_preview(struct pd_owners *owners, const struct pd_perf_record *record)
{
	struct pd_perf_task task;
	struct pd_perf_comm comm;
	struct owner *child;
	uint64_t now;

	if (record->type == PERF_RECORD_COMM && pd_perf_parse_comm(record, &comm) && comm.exec)
		owner_of(owners, comm.pid, UINT64_MAX);
	if (record->type != PERF_RECORD_FORK || !pd_perf_parse_task(record, &task) ||
	    task.pid == task.parent_pid)
		return;
	now = pd_clock(CLOCK_MONOTONIC);
	if (now > owners->next_sweep)
		sweep(owners, now);
	/* One that has gone already is taken to have kept its parent's user. */
	free(pd_map_remove(&owners->by_pid, task.pid));
	child = owner_of(owners, task.pid, UINT64_MAX);
	if (child->uid == NO_USER)
		child->uid = owner_of(owners, task.parent_pid, now - RECHECK)->uid;
}

void pd_owners_release(struct pd_owners *owners)
{
	pd_map_release(&owners->by_pid, free);
}

bool pd_selection_has_sample(const struct pd_selection *selection, struct pd_owners *owners,
			     pid_t pid, struct pd_str name, uint64_t time)
{
	return pid > 0 && has_name(selection, name) &&
	       (!selection->has_user ||
		owner_of(owners, pid, time - RECHECK)->uid == selection->uid) &&
	       pid != getpid();
}
