#include "record/python/interpreters.h"

#include <errno.h>
#include <signal.h>

#include "formats/perf_data/dsos.h"
#include "formats/perf_data/python_stacks.h"
#include "record/samplers/refusal.h"
#include "record/samplers/user_state.h"

enum {
    MOST_SITES = 256 * 1024,
    MOST_FILES = 64 * 1024,
};

void interpreters_init(struct interpreters *self, struct sampling *sampling)
{
    *self = (struct interpreters){.sampling = sampling};
    self->processes = PID_TABLE(struct python_process);
    if (sampling->options->no_python)
        sampling->facts.stacks.python_obstacle = "leave out --no-python";
}

void interpreters_note_obstacle(struct interpreters *self, const char *text)
{
    struct recording *facts = &self->sampling->facts;
    if (facts->stacks.python_obstacle)
        return;
    facts->stacks.python_obstacle = strdup(text);
    stream_add_facts(&self->sampling->stream, facts);
}

/* Processes */

/* NULL unless it is an interpreter that can be read. */
static struct python_build *inspect(struct interpreters *self, const struct mapped_file *mapped)
{
    struct elf_file file;
    struct python_build build;
    struct error obstacle;
    locate_program(&file, mapped, &(struct origin){0});
    enum python_finding finding = python_find(&build, &file, &obstacle);
    elf_file_close(&file);
    if (finding == PYTHON_UNREADABLE)
        interpreters_note_obstacle(self, obstacle.text);
    if (finding != PYTHON_FOUND)
        return NULL;
    python_append_file_note(&self->sampling->stream.bytes, span_of(mapped->path),
                            build.layout.version);
    return memcpy(allocate(1, sizeof build), &build, sizeof build);
}

static const struct python_build *build_of(struct interpreters *self,
                                           const struct perf_mapping *mapping)
{
    uint32_t hash = hash_bytes(mapping->path);
    uint32_t index = id_map_get(&self->build_of_file, hash, mapping->inode);
    if (index != NO_ID)
        return index ? self->builds.items[index - 1] : NULL;
    if (self->build_of_file.entries.count >= MOST_FILES)
        id_map_free(&self->build_of_file);
    struct buffer path = {0};
    buffer_append(&path, mapping->path);
    struct python_build *build =
        inspect(self, &(struct mapped_file){.path = buffer_string(&path),
                                            .inode = mapping->inode,
                                            .generation = mapping->generation,
                                            .pid = mapping->pid});
    buffer_free(&path);
    if (build)
        ARRAY_PUSH(self->builds, build);
    id_map_set(&self->build_of_file, hash, mapping->inode,
               build ? (uint32_t)self->builds.count : 0);
    return build;
}

static void follow_mapping(struct interpreters *self, const struct perf_mapping *mapping,
                           int64_t time)
{
    const struct python_build *build =
        mapping->is_code && is_file_mapping(mapping->path) ? build_of(self, mapping) : NULL;
    if (!build || build->code_offset - mapping->offset >= mapping->size)
        return;
    if (!user_state_is_readable(mapping->pid) && errno != ENOENT && errno != ESRCH) {
        struct error cause;
        refusal_of_ptrace(&cause, errno, mapping->pid);
        interpreters_note_obstacle(self, cause.text);
        return;
    }
    uint64_t evaluator = mapping->start + build->code_offset - mapping->offset;
    *(struct python_process *)pid_table_add(&self->processes, mapping->pid) =
        (struct python_process){.pid = mapping->pid,
                                .build = build,
                                .runtime = evaluator - build->code_address + build->runtime,
                                .mapped = time};
}

static void forget_ended(struct interpreters *self)
{
    for (size_t i = pid_table_count(&self->processes); i-- > 0;) {
        const struct python_process *process = pid_table_at(&self->processes, i);
        if (kill(process->pid, 0) != 0 && errno == ESRCH)
            pid_table_remove(&self->processes, process->pid);
    }
}

/* The rings are read one after another, so what is older than a mapping may come after it. */
static void follow_record(struct interpreters *self, const struct perf_record *record)
{
    struct wire_file file;
    struct error ignored;
    struct perf_mapping mapping;
    struct wire body = record_body(&file, record, &ignored);
    int64_t time = stream_time_of(record);
    if (record->header.type == RECORD_MMAP2) {
        if (perf_mapping_read(&mapping, &(struct perf_events){0}, record, body))
            follow_mapping(self, &mapping, time);
        return;
    }
    pid_t pid = (pid_t)wire_u32(&body);
    pid_t parent_pid = (pid_t)wire_u32(&body);
    const struct python_process *known = interpreters_find(self, pid);
    if (known && MAX(known->mapped, known->forked) > time)
        return;
    if (record->header.type == RECORD_COMM && record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
        pid_table_remove(&self->processes, pid);
    if (record->header.type != RECORD_FORK || pid == parent_pid)
        return;
    pid_table_remove(&self->processes, pid);
    forget_ended(self);
    const struct python_process *parent = interpreters_find(self, parent_pid);
    if (!parent)
        return;
    struct python_process child = {pid,  parent->build, parent->runtime, parent->mapped,
                                   time, false};
    *(struct python_process *)pid_table_add(&self->processes, pid) = child;
}

void interpreters_follow(struct interpreters *self, size_t offset)
{
    const struct buffer *bytes = &self->sampling->stream.bytes;
    struct buffer copy = {0}; /* as a note may move the stream */
    for (size_t end = self->sampling->options->no_python ? 0 : bytes->length; offset < end;) {
        struct perf_record record = {0};
        memcpy(&record.header, bytes->data + offset, sizeof record.header);
        uint32_t type = record.header.type;
        if (type == RECORD_MMAP2 || type == RECORD_COMM || type == RECORD_FORK) {
            buffer_set(&copy, (struct span){bytes->data + offset, record.header.size});
            record.bytes = buffer_span(&copy);
            follow_record(self, &record);
        }
        offset += record.header.size;
    }
    buffer_free(&copy);
}

/* Threads */

bool interpreters_bind(const struct interpreters *self, struct thread_id id,
                       struct python_thread *thread)
{
    const struct python_process *process = interpreters_find(self, id.pid);
    if (process &&
        (thread->runtime != process->runtime || thread->layout != &process->build->layout))
        *thread = (struct python_thread){.layout = &process->build->layout,
                                         .runtime = process->runtime,
                                         .tid = id.tid,
                                         .own_tid = proc_own_tid(id.pid, id.tid)};
    return process != NULL;
}

static void add_word(struct buffer *out, uint64_t word)
{
    buffer_append(out, BYTES_OF(word));
}

static bool add_call(struct interpreters *self, const struct python_thread *thread,
                     struct python_frame frame)
{
    uint32_t known = id_map_get(&self->call_of_frame, (uint32_t)frame.offset, frame.code);
    if (known != NO_ID) {
        add_word(&self->calls, word_at(buffer_span(&self->calls), known));
        return true;
    }
    const struct python_code *code =
        python_code_at(&self->codes, thread->layout, thread->tid, frame.code);
    /* From 3.13, a constructor returns through a frame of the interpreter's, which has no line. */
    if (!code || !code->first_line)
        return code != NULL;
    id_map_set(&self->call_of_frame, (uint32_t)frame.offset, frame.code,
               (uint32_t)word_count(buffer_span(&self->calls)));
    add_word(&self->calls,
             python_sites_add(&self->sites, code,
                              python_code_line(code, thread->layout->version, frame.offset),
                              &self->sampling->stream.bytes));
    return true;
}

const struct span *interpreters_read_calls(struct interpreters *self, struct thread_id id,
                                           struct python_thread *thread)
{
    if (self->sites.list.count >= MOST_SITES) {
        python_sites_free(&self->sites);
        self->sites = (struct python_sites){0};
    }
    if (!interpreters_bind(self, id, thread) || !python_thread_walk(thread, &self->stack))
        return NULL;
    self->calls.length = 0;
    id_map_free(&self->call_of_frame);
    for (size_t i = 0; i < self->stack.frames.count; i++) {
        struct python_frame frame = self->stack.frames.items[i];
        if (frame.anchor)
            add_word(&self->calls, frame.anchor);
        else if (!add_call(self, thread, frame))
            return NULL;
    }
    if (self->stack.is_cut)
        add_word(&self->calls, MARK_OUTGROWN);
    self->last_calls = buffer_span(&self->calls);
    return &self->last_calls;
}
