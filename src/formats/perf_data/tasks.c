#include "formats/perf_data/tasks.h"

#include "model/frames.h"

/* The code that starts the kernel, and stays on the idle stack, lies beyond the mapping. */
#define STARTUP_CODE_REACH (UINT64_C(64) * 1024 * 1024)

/* A task is kept, for its last samples, until at least so many others have ended too. */
#define ENDED_KEPT 1024U

enum space {
    BY_TID,
    BY_PID,
};

static uint32_t find_process(struct tasks *tasks, int32_t pid)
{
    uint32_t index = id_map_get(&tasks->index, BY_PID, (uint32_t)pid);
    if (index != NO_ID)
        return index;
    index = (uint32_t)tasks->processes.count;
    id_map_set(&tasks->index, BY_PID, (uint32_t)pid, index);
    ARRAY_PUSH(tasks->processes, (struct process){0});
    return index;
}

static void start_task(struct tasks *tasks, struct task *task, int32_t pid, int32_t tid,
                       uint32_t comm)
{
    *task = (struct task){pid, tid, find_process(tasks, pid), comm, .root = NO_ID};
    tasks->processes.items[task->process].threads++;
}

static void end_task(struct tasks *tasks, struct task *task)
{
    if (task->ended)
        return;
    task->ended = true;
    tasks->processes.items[task->process].threads--;
    tasks->ended++;
}

/* Takes a task into `kept`, with its process and its name. */
static void move_task(struct tasks *kept, struct tasks *old, struct task task)
{
    size_t known = kept->processes.count;
    struct process *process = &old->processes.items[task.process];
    task.process = find_process(kept, task.pid);
    if (task.process == known) {
        kept->processes.items[known] = *process;
        process->maps = (struct maps){0};
    }
    if (task.comm != NO_ID)
        task.comm = strings_intern(&kept->comms, strings_text(&old->comms, task.comm));
    task.is_stale = task.ended;
    id_map_set(&kept->index, BY_TID, (uint32_t)task.tid, (uint32_t)kept->list.count);
    ARRAY_PUSH(kept->list, task);
}

/* Forgets the tasks that had ended by the last sweep, and the processes that leaves without any. */
static void sweep(struct tasks *tasks)
{
    struct tasks kept = {.kernel = tasks->kernel};
    tasks->kernel = (struct maps){0};
    for (size_t i = 0; i < tasks->list.count; i++) {
        if (!tasks->list.items[i].is_stale)
            move_task(&kept, tasks, tasks->list.items[i]);
    }
    tasks_free(tasks);
    *tasks = kept;
}

struct task *tasks_find(struct tasks *tasks, int32_t pid, int32_t tid)
{
    uint32_t index = id_map_get(&tasks->index, BY_TID, (uint32_t)tid);
    if (index == NO_ID) {
        index = (uint32_t)tasks->list.count;
        id_map_set(&tasks->index, BY_TID, (uint32_t)tid, index);
        ARRAY_PUSH(tasks->list, (struct task){0});
        start_task(tasks, &ARRAY_LAST(tasks->list), pid, tid,
                   tid == 0 ? strings_intern(&tasks->comms, SPAN("swapper")) : NO_ID);
    }
    struct task *task = &tasks->list.items[index];
    /* Its id has been used again, and the record that would have said so is missing. */
    if (task->pid != pid && pid != NO_TASK) {
        end_task(tasks, task);
        start_task(tasks, task, pid, tid, task->pid == NO_TASK ? task->comm : NO_ID);
    }
    return task;
}

/* The old mappings stay after an exec, as samples within that call still return into them. */
void tasks_rename(struct tasks *tasks, struct wire body)
{
    int32_t pid = (int32_t)wire_u32(&body);
    int32_t tid = (int32_t)wire_u32(&body);
    struct span comm = wire_string(&body, wire_left(&body));
    if (!wire_ok(&body))
        return;
    struct task *task = tasks_find(tasks, pid, tid);
    if (task->ended) /* the exec of another thread has taken over its id */
        start_task(tasks, task, pid, tid, NO_ID);
    task->comm = strings_intern(&tasks->comms, span_trim(comm));
    task->root = NO_ID;
    tasks->processes.items[task->process].titled &= pid != tid;
    tasks->processes.items[task->process].is_starting |= pid == tid;
}

struct task_ids {
    int32_t pid;
    int32_t parent_pid;
    int32_t tid;
    int32_t parent_tid;
};

void tasks_fork(struct tasks *tasks, struct perf_record_header header, struct wire body)
{
    struct task_ids fork = {0};
    wire_copy(&body, &fork, sizeof fork);
    if (!wire_ok(&body))
        return;
    struct task parent = *tasks_find(tasks, fork.parent_pid, fork.parent_tid);
    struct task *child = tasks_find(tasks, fork.pid, fork.tid);
    end_task(tasks, child);
    start_task(tasks, child, fork.pid, fork.tid, parent.comm);
    if (child->process == parent.process || fork.pid != fork.tid)
        return;
    /* perf makes up a fork for each process that ran before it, and then lists its mappings. */
    if (header.misc & MISC_FORK_IS_SYNTHETIC)
        maps_free(tasks_maps(tasks, child));
    else
        maps_copy(tasks_maps(tasks, child), tasks_maps(tasks, &parent));
}

void tasks_exit(struct tasks *tasks, struct wire body)
{
    struct task_ids exit = {0};
    wire_copy(&body, &exit, sizeof exit);
    if (wire_ok(&body))
        end_task(tasks, tasks_find(tasks, exit.pid, exit.tid));
    if (tasks->ended >= MAX(ENDED_KEPT, tasks->list.count / 4))
        sweep(tasks);
}

void tasks_map(struct tasks *tasks, const struct perf_mapping *mapping, struct dso *dso)
{
    struct mapping added = {mapping->start, mapping->start + MIN(mapping->size, ~mapping->start), 0,
                            dso};
    if (dso && dso_has_offsets(dso))
        added.bias = (dso->kind == DSO_FILE ? mapping->offset : 0) - mapping->start;
    /* Where the kernel hides its addresses, all its parts are empty and at 0. */
    if (dso && dso->kind == DSO_KERNEL && mapping->start == 0 && mapping->size == 0)
        added.end = UINT64_MAX;
    else if (dso && dso->kind == DSO_KERNEL)
        added.end += MIN(STARTUP_CODE_REACH, ~added.end);
    if (mapping->in_kernel) {
        maps_add(&tasks->kernel, added);
        return;
    }
    /* A process lasts as long as it has a task. */
    if (id_map_get(&tasks->index, BY_PID, (uint32_t)mapping->pid) == NO_ID)
        tasks_find(tasks, mapping->pid, mapping->pid);
    uint32_t index = find_process(tasks, mapping->pid);
    struct process *process = &tasks->processes.items[index];
    maps_add(&process->maps, added);
    if (dso && dso->kind == DSO_FILE && process->is_starting) {
        dso->is_executable |= frame_kind_of_module(span_of(dso->mapped.path)) == KIND_PROGRAM;
        process->is_starting = false;
    }
}

void tasks_free(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->processes.count; i++)
        maps_free(&tasks->processes.items[i].maps);
    ARRAY_FREE(tasks->processes);
    ARRAY_FREE(tasks->list);
    maps_free(&tasks->kernel);
    id_map_free(&tasks->index);
    strings_free(&tasks->comms);
}
